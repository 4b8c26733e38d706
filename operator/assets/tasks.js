// Puts the files that a user opens into the form of a new task.

/** A file that is not UTF-8 would otherwise be read with its letters replaced. @param {File} file */
async function textOf(file) {
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(await file.arrayBuffer());
  } catch {
    throw new Error(`${file.name} is not UTF-8 text. Save it as CSV or plain text, in UTF-8.`);
  }
}

/** @param {File} file @param {number} place */
async function asSource(file, place) {
  const name = file.name.replace(/\.[^.]*$/, "").replace(/\W+/g, "-").slice(0, 50);
  return { id: `${place + 1}-${name}`, title: file.name, text: (await textOf(file)).replace(/\r\n?/g, "\n") };
}

/** The text of a task with these files. For research, any but one JSON file are its sources. @param {File[]} files @param {string} kind */
export async function taskText(files, kind) {
  const isWhole = kind !== "research" || (files.length === 1 && /\.json$/i.test(files[0].name));
  if (isWhole) return textOf(files[0]);
  const sources = await Promise.all(files.map(asSource));
  return JSON.stringify({ goal: "", work: { kind, sources } }, null, 2);
}
