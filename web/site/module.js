// Loads the WebAssembly module, and puts questions to it.

/** @typedef {(question: object, files?: File[], signal?: AbortSignal) => Promise<{reply: any, parts: BlobPart[]}>} Ask */

/** @param {string} name */
async function fetched(name) {
  const response = await fetch(name);
  if (!response.ok) throw new Error(`${name}: ${response.status}`);
  return response.arrayBuffer();
}

/** @returns {Promise<Ask>} */
export async function load() {
  // Compiling from bytes works whatever type the host gives the file.
  const [module, code] = await Promise.all([fetched("successor.wasm").then(WebAssembly.compile), fetched("worker.js")]);
  // A worker from a blob is bound by the page's policy. One from the host would have none.
  const script = URL.createObjectURL(new Blob([code], { type: "text/javascript" }));
  return (question, files = [], signal) => {
    const worker = new Worker(script);
    const answered = new Promise((resolve, reject) => {
      worker.onmessage = (event) => resolve(event.data);
      worker.onerror = reject;
      signal?.addEventListener("abort", reject);
    });
    worker.postMessage({ module, sources: [new Blob([JSON.stringify(question)]), ...files] });
    return answered.finally(() => worker.terminate());
  };
}
