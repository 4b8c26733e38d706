// Runs the WebAssembly module once, away from the page. `src/host.rs` is the other side.

/** @param {MessageEvent<{module: WebAssembly.Module, sources: Blob[]}>} event */
self.onmessage = ({ data: { module, sources } }) => {
  /** @type {Uint8Array[]} */
  const parts = [];
  /**
   * An address above 2 GiB arrives as a negative number.
   * @type {(address: number, length: number) => Uint8Array}
   */
  const view = (address, length) => new Uint8Array(memory.buffer, address >>> 0, length);
  const host = {
    /** @type {(source: number, offset: bigint, into: number, length: number) => number} */
    read_source(source, offset, into, length) {
      try {
        const slice = sources[source].slice(Number(offset), Number(offset) + length);
        const bytes = new Uint8Array(new FileReaderSync().readAsArrayBuffer(slice));
        view(into, length).set(bytes);
        return bytes.length;
      } catch {
        return -1;
      }
    },
    /** @type {(from: number, length: number) => void} */
    give_part(from, length) {
      parts.push(view(from, length).slice());
    },
    elapsed_ms: () => performance.now() - began,
  };
  // The zip crate links wasm-bindgen, whose imports nothing calls. One that was called would throw.
  /** @type {WebAssembly.Imports} */
  const unused = {};
  for (const { module: from, name } of WebAssembly.Module.imports(module)) {
    unused[from] ??= {};
    unused[from][name] = () => {
      throw new Error(`${name} is not provided`);
    };
  }
  const instance = new WebAssembly.Instance(module, { ...unused, host });
  const { memory, answer } = /** @type {{memory: WebAssembly.Memory, answer: () => void}} */ (instance.exports);
  const began = performance.now();
  answer();
  const reply = JSON.parse(new TextDecoder().decode(parts.pop()));
  self.postMessage({ reply, parts }, { transfer: parts.map((part) => part.buffer) });
};
