//! What describes a program or comes from one: missions, commands, datasets, requests and answers.

use std::fs::{self, File};
use std::io;

use successor_protocol::mission::Equality;
use successor_protocol::v2::spec::DatasetSpec;
use successor_protocol::v2::{Check, Extension, Serve};
use successor_runner::diff::{self, Answer};
use successor_runner::missions::{self, values};
use successor_runner::{building, datasets, folders, fuzzing};

use super::{halves, texts};
use crate::fixture::{FIXTURE, Target};

const HTTP: Serve = Serve::Http { connections: 1 };

pub(super) const MISSIONS: Target = Target {
    seeds: || {
        texts(&[
            include_str!("../../missions/bookings/mission.toml"),
            include_str!("../../missions/task-schedule/mission.toml"),
            "name = 'a'\n[workloads]\ndataset = 'a.csv'\ninput_field = 'a'\n[systems.current]\nrun = 'cat'\nbuild = 'make'\n[form]\nsupplier = 'true'\n",
        ])
    },
    read: |bytes| missions::parse_with_form(bytes).map(drop).ok(),
};

/// Any text, as a command and as the value of each flag that we read ourselves.
pub(super) const ARGUMENTS: Target = Target {
    seeds: || {
        texts(&[
            r#"A=1 java -cp a:b T '{work}' "x$(y \"z\")" >{output} 2>&1 | t <<E # c"#,
            "time=2.50%",
            "1.5 GiB",
            "-1.50 2 0.25",
            "main~2...fast.tar.gz",
        ])
    },
    read: |bytes| {
        let text = str::from_utf8(bytes).ok()?;
        fuzzing::command(text);
        building::split_range(text);
        drop((values::guard(text), values::warm_up(text), values::measured(text)));
        drop((values::bytes(text), Extension::typed(text), Extension::of(text.as_ref())));
        let mut words = text.split(' ');
        drop(crate::cli::scan([(); 3].map(|()| words.next().unwrap_or("1"))));
        Some(())
    },
};

pub(super) const DATASETS: Target = Target {
    seeds: || {
        texts(&[
            "\u{feff}in;Label;kind\r\n\"/a \"\"b\"\"\";1;x\r\n\r\n/c;2;\r\n",
            "in\tlabel\tkind\n/a\t1\tx\n",
            "{\"in\": {\"path\": \"/a\"}, \"label\": 1.50, \"kind\": null}\n\n{\"in\": \"GET /\", \"label\": \"b\", \"kind\": \"x\"}\n",
        ])
    },
    read: |bytes| {
        let path = FIXTURE.write("dataset", bytes);
        let [label_field, family_field] = ["label", "kind"].map(|name| Some(name.to_owned()));
        let spec = DatasetSpec { path, input_field: "in".into(), label_field, family_field };
        let import = |serve| datasets::import(&spec.path, &spec, serve, io::sink()).map(drop);
        drop(import(Some(HTTP)));
        import(None).ok()
    },
};

/// A workload of a long-lived program.
pub(super) const REQUESTS: Target = Target {
    seeds: || {
        texts(&[
            "\u{feff}GET /a?b=1 HTTP/1.1\r\n\n/a\n/a\n{\"path\": \"/\", \"headers\": {\"x\": 1}, \"body\": [2]}\n",
        ])
    },
    read: |bytes| {
        let workload =
            FIXTURE.workspace.spool_of(&FIXTURE.write("requests", bytes), 1 << 20).ok()?;
        fuzzing::requests(&workload, Serve::Lines).and(fuzzing::requests(&workload, HTTP))
    },
};

/// What a server sends back.
pub(super) const RESPONSES: Target = Target {
    seeds: || {
        texts(&[
            "HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nok",
            "HTTP/1.1 103 Early\r\n\r\nHTTP/1.1 302 Found\r\nLocation: /\r\nTransfer-Encoding: chunked\r\n\r\n2;x\r\nok\r\n0\r\nA: b\r\n\r\n",
        ])
    },
    read: |bytes| {
        // A response can arrive in any pieces.
        let [whole, _] =
            [bytes.len().max(1), 3].map(|piece| fuzzing::response(bytes.chunks(piece)));
        whole
    },
};

/// Two outputs, which are compared in each way and shown as a diff.
pub(super) const ANSWERS: Target = Target {
    seeds: || {
        texts(&[
            "{\"a\": [1, 2.5e3]}\nb c\n\0{\"a\":[1,2500.0]}\nb  d\r\n",
            "{\"status\":200,\"body\":\"a\\nb\"}\n\0{\"status\":404,\"body_base64\":\"/w==\"}\n",
        ])
    },
    read: |bytes| {
        let (expected, actual) = halves(bytes)?;
        let paths = [FIXTURE.write("expected", expected), FIXTURE.write("actual", actual)];
        let tokens = Equality::Tokens { tolerance: "0.01".parse().unwrap() };
        for equality in [Equality::Bytes, Equality::Lines, Equality::Json, tokens] {
            successor_runner::equality::equal(&equality, expected, actual).unwrap();
            for serve in [None, Some(Serve::Lines), Some(HTTP)] {
                let [expected, actual] = paths
                    .each_ref()
                    .map(|path| Answer { file: File::open(path).unwrap(), is_folder: false });
                diff::of_answers(expected, actual, &Check::Equal(equality.clone()), serve).unwrap();
            }
        }
        Some(())
    },
};

/// The archive in which a folder travels.
pub(super) const FOLDERS: Target = Target {
    seeds: || {
        let (folder, mut archive) = (FIXTURE.workspace.folder().unwrap(), Vec::new());
        fs::create_dir(folder.join("inner")).unwrap();
        fs::write(folder.join("inner").join("long".repeat(30)), "text").unwrap();
        std::os::unix::fs::symlink("inner", folder.join("link")).unwrap();
        folders::pack(&folder, &mut archive, 1 << 20).unwrap();
        vec![archive]
    },
    read: |bytes| {
        let mut archive = bytes.to_vec();
        // With a wrong checksum, no change to a header would be read.
        for block in archive.as_chunks_mut::<512>().0.iter_mut().filter(|block| block[257] == b'u')
        {
            let mut header = tar::Header::from_byte_slice(block).clone();
            header.set_cksum();
            *block = *header.as_bytes();
        }
        let answer = |name, bytes| Answer {
            file: File::open(FIXTURE.write(name, bytes)).unwrap(),
            is_folder: true,
        };
        drop(diff::of_answers(
            answer("expected", &[]),
            answer("actual", &archive),
            &Check::None,
            None,
        ));
        let around = successor_runner::Workspace::new().unwrap();
        let parent = around.folder().unwrap();
        let unpacked = folders::unpack(&archive[..], &parent.join("folder"));
        assert_eq!(fs::read_dir(parent).unwrap().count(), 1, "it wrote outside its folder");
        unpacked.ok()
    },
};
