# The console on port 8000, with its home in the volume /data. docs/container.md says how to use it.

# Any Linux with bash, and a C library as new as the builder's.
ARG BASE=debian:bookworm-slim
# Any image with Rust and a C compiler.
ARG BUILDER=rust:1.95-bookworm

FROM ${BUILDER} AS build
COPY . /source
RUN cargo install --locked --path /source --root /built

# `--build-context executables=FOLDER` replaces this stage, and then nothing is compiled.
FROM scratch AS executables
COPY --from=build /built/bin /

FROM ${BASE}
COPY --from=executables --chmod=755 successor successor-evaluator successor-custodian /usr/local/bin/
RUN echo 'successor:x:10001:10001::/data:/bin/sh' >>/etc/passwd \
    && echo 'successor:x:10001:' >>/etc/group \
    && install -d -o 10001 -g 10001 /data /work
ENV SUCCESSOR_HOME=/data/agent
USER 10001:10001
WORKDIR /work
VOLUME /data
EXPOSE 8000
# A small base has no HTTP client, but bash can open a socket.
HEALTHCHECK --interval=30s --timeout=5s --start-period=10s CMD ["bash", "-c", \
    "exec 3<>/dev/tcp/127.0.0.1/8000 && printf 'GET /healthz HTTP/1.1\\r\\nHost: 127.0.0.1:8000\\r\\n\\r\\n' >&3 && grep -q '\"ok\"' <&3"]
ENTRYPOINT ["successor"]
CMD ["serve", "--listen", "0.0.0.0:8000"]
