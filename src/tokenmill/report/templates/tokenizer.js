// Encodes text as the tokenizers library does, with a tokenizer that playground.py has packed.

async function unpackTokenizer(base64) {
  const bytes = Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
  const json = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  return new Response(json).json();
}

const NO_ID = -1;
// In characters. An entry's overhead counts as the second number of them.
const [MAX_CACHED_LENGTH, CACHE_ENTRY_LENGTH] = [2_000_000, 50];
const utf8Encoder = new TextEncoder();
const encodeUtf8 = (text) => Array.from(utf8Encoder.encode(text));
const encodeLatin1 = (text) => Array.from(text, (character) => character.charCodeAt(0));
const formatByteToken = (byte) => `<0x${byte.toString(16).toUpperCase().padStart(2, "0")}>`;

// Each returns a function from a piece of text to the pieces that replace it.
const OPERATIONS = {
  normalize: (form) => (text) => text.normalize(form),
  // Lower-case each character separately: the tokenizers library has no final-sigma rule.
  lowercase: () => (text) => Array.from(text, (character) => character.toLowerCase()).join(""),
  prepend: (prefix) => (text) => prefix + text,
  ensurePrefix: (prefix) => (text) => (text.startsWith(prefix) ? text : prefix + text),
  replace: (oldText, newText) => (text) => text.split(oldText).join(newText),
  match(pattern) {
    const regex = new RegExp(pattern, "gu");
    return (text) => text.match(regex) ?? [];
  },
  isolate(pattern) {
    const regex = new RegExp(pattern, "gu");
    return (text) => {
      const pieces = [];
      let offset = 0;
      for (const match of text.matchAll(regex)) {
        if (match.index > offset) pieces.push(text.slice(offset, match.index));
        pieces.push(match[0]);
        offset = match.index + match[0].length;
      }
      pieces.push(text.slice(offset));
      return pieces;
    };
  },
};

// Equals `pieces.flatMap(operation).filter(Boolean)`, which is several times slower.
function applyOperation(operation, pieces) {
  const results = [];
  for (const piece of pieces) {
    for (const result of [].concat(operation(piece))) if (result) results.push(result);
  }
  return results;
}

class Tokenizer {
  constructor({ operations, unit, units, merges, added, unknown, options }) {
    Object.assign(this, { unit, options, names: units, unknownId: unknown[0] ?? NO_ID });
    this.operations = operations.map(([name, ...values]) => OPERATIONS[name](...values));
    this.ranks = new RankTable(merges.length / 3);
    this.mergedIds = [];
    this.children = new Map();
    for (let index = 0, id = 0; index < merges.length; index += 3) {
      const [left, right] = [merges[index], merges[index + 1]];
      id += merges[index + 2];
      this.ranks.setRank(left, right, this.mergedIds.push(id) - 1);
      this.children.set(id, [left, right]);
    }
    this.mergedIds.forEach((id) => this.getName(id));
    this.ids = new Map();
    this.names.forEach((name, id) => this.ids.set(name, id));
    this.byteIds = Int32Array.from({ length: 256 }, (_, byte) => this.findId(String.fromCharCode(byte)));
    this.idsByPiece = new Map();
    this.cachedLength = 0;
    this.addedIds = new Map(added);
    for (const [text, id] of [...added, [unknown[1], unknown[0]]]) {
      if (text) this.names[id] = this.convertToName(text);
    }
    this.nameLengths = Int32Array.from(this.names, (name) => name?.length ?? 0);
    this.maxNameLength = this.nameLengths.reduce((left, right) => Math.max(left, right));
    const alternatives = added.map(([text]) => text).sort((left, right) => right.length - left.length);
    const escaped = alternatives.map((text) => text.replace(/[$()*+.?[\\\]^{|}]/g, "\\$&"));
    this.isolateAdded = OPERATIONS.isolate(escaped.join("|") || "(?!)");
  }

  // A merge's tokens can be created by later merges, as in a converted SentencePiece model.
  getName(id) {
    return (this.names[id] ??= this.children.get(id)?.map((child) => this.getName(child)).join(""));
  }

  convertToName(text) {
    return this.unit === "byte" ? String.fromCharCode(...encodeUtf8(text)) : text;
  }

  findId(name) {
    return this.ids.get(name) ?? this.unknownId;
  }

  encode(text) {
    const groups = [];
    for (const part of this.isolateAdded(text).filter(Boolean)) {
      if (this.addedIds.has(part)) {
        groups.push(Int32Array.of(this.addedIds.get(part)));
        continue;
      }
      let pieces = [part];
      for (const operation of this.operations) pieces = applyOperation(operation, pieces);
      for (const piece of pieces) groups.push(this.idsByPiece.get(piece) ?? this.cachePiece(piece));
    }
    const ids = new Int32Array(groups.reduce((length, group) => length + group.length, 0));
    let offset = 0;
    for (const group of groups) {
      for (let index = 0; index < group.length; index++) ids[offset++] = group[index];
    }
    return ids;
  }

  // A keystroke changes few pieces, so the ids of the others are reused.
  cachePiece(piece) {
    const ids = Int32Array.from(this.encodePiece(piece));
    this.cachedLength += piece.length + CACHE_ENTRY_LENGTH;
    if (this.cachedLength > MAX_CACHED_LENGTH) {
      this.idsByPiece.clear();
      this.cachedLength = 0;
    }
    this.idsByPiece.set(piece, ids);
    return ids;
  }

  encodePiece(piece) {
    if (this.unit === "word") return [this.findId(piece)];
    if (this.options.ignore_merges && piece.length <= this.maxNameLength) {
      const id = this.ids.get(this.convertToName(piece));
      if (id !== undefined) return [id];
    }
    const ids = this.unit === "byte" ? this.lookUpBytes(piece) : this.lookUpCharacters(piece);
    let length = 0;
    for (let index = 0; index < ids.length; index++) {
      const id = ids[index];
      const isFused = id === this.unknownId && this.options.fuse_unk && length && id === ids[length - 1];
      if (id !== NO_ID && !isFused) ids[length++] = id;
    }
    return this.applyMerges(ids, length);
  }

  lookUpBytes(piece) {
    const ids = new Int32Array(utf8Encoder.encode(piece));
    for (let index = 0; index < ids.length; index++) ids[index] = this.byteIds[ids[index]];
    return ids;
  }

  lookUpCharacters(piece) {
    const ids = [];
    for (const character of piece) {
      if (!this.options.byte_fallback || this.ids.has(character)) ids.push(this.findId(character));
      else ids.push(...encodeUtf8(character).map((byte) => this.findId(formatByteToken(byte))));
    }
    return new Int32Array(ids);
  }

  getBytes(id) {
    const name = this.names[id];
    if (this.unit === "byte") return encodeLatin1(name);
    const isByte = this.options.byte_fallback && /^<0x..>$/.test(name);
    return isByte ? [parseInt(name.slice(3, 5), 16)] : encodeUtf8(name);
  }

  // Merges the leftmost pair of the lowest rank until no pair has a rank. The tokens are a linked
  // list, and a heap has the pairs by rank and index. An entry whose rank has changed is skipped.
  applyMerges(ids, length) {
    const [next, previous, ranks] = [0, 1, 2].map(() => new Int32Array(length));
    for (let index = 0; index < length; index++) {
      next[index] = index + 1;
      previous[index] = index - 1;
    }
    const heap = new MinHeap(2 * length);
    const updateRank = (index) => {
      ranks[index] = next[index] < length ? this.ranks.getRank(ids[index], ids[next[index]]) : -1;
      if (ranks[index] >= 0) heap.pushKey(ranks[index] * length + index);
    };
    for (let index = 0; index < length; index++) updateRank(index);
    while (heap.size) {
      const key = heap.popKey();
      const rank = Math.floor(key / length);
      const index = key - rank * length;
      if (ranks[index] !== rank) continue;
      const removedIndex = next[index];
      ids[index] = this.mergedIds[rank];
      ranks[removedIndex] = -1;
      next[index] = next[removedIndex];
      if (next[index] < length) previous[next[index]] = index;
      updateRank(index);
      if (previous[index] >= 0) updateRank(previous[index]);
    }
    let mergedLength = 0;
    for (let index = 0; index < length; index = next[index]) ids[mergedLength++] = ids[index];
    return ids.subarray(0, mergedLength);
  }

  // Matches the `token` filter: symbols for whitespace, and escapes for partial UTF-8 sequences.
  formatToken(id) {
    const escaped = this.getBytes(id).map((byte) => `%${byte.toString(16).padStart(2, "0")}`).join("");
    const character = /%[0-7].|%[cd].%[89ab].|%e.(?:%[89ab].){2}|%f.(?:%[89ab].){3}|%(..)/g;
    return escaped
      .replace(character, (match, partial) => (partial ? `\\x${partial}` : decodeURIComponent(match)))
      .replace(/[ \n\t]/g, (space) => ({ " ": "␣", "\n": "↵", "\t": "⇥" })[space])
      .replace(/[\p{C}\p{Z}]/gu, escapeCharacter);
  }
}

function escapeCharacter(character) {
  const code = character.codePointAt(0);
  const [letter, digits] = code < 0x80 ? ["x", 2] : code < 0x10000 ? ["u", 4] : ["U", 8];
  return character === "\r" ? "\\r" : `\\${letter}${code.toString(16).padStart(digits, "0")}`;
}
