// The inverse of `pack` in motion.py.

/** A packed table as one flat array, row after row, with NaN where there is no value. */
export async function unpack({ shape: [rows, columns], lowest, step, bytes }, Numbers = Float32Array) {
  const stream = new Blob([fromBase64(bytes)]).stream().pipeThrough(new DecompressionStream("deflate"));
  const planes = new Uint8Array(await new Response(stream).arrayBuffer());
  const table = new Numbers(rows * columns);
  for (let column = 0, at = 0; column < columns; column++) {
    for (let row = 0, code = 0; row < rows; row++, at++) {
      let change = 0;
      for (let i = at, shift = 0; i < planes.length; i += table.length, shift += 8) change |= planes[i] << shift;
      code += (change >>> 1) ^ -(change & 1);
      table[row * columns + column] = code ? lowest + (code - 1) * step : NaN;
    }
  }
  return table;
}

export function fromBase64(text) {
  const characters = atob(text);
  const bytes = new Uint8Array(characters.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = characters.charCodeAt(i);
  return bytes;
}
