// The hash table and the heap with which tokenizer.js applies merges.

// The ranks of pairs of ids, in an open-addressing hash table: a Map is several times slower.
class RankTable {
  constructor(pairCount) {
    this.mask = 2 ** Math.ceil(Math.log2(2 * pairCount + 2)) - 1;
    this.slots = new Int32Array(3 * (this.mask + 1)).fill(-1);
  }

  findOffset(left, right) {
    const { slots, mask } = this;
    let slot = Math.imul(Math.imul(left, 0x9e3779b1) ^ right, 0x85ebca6b) >>> 8;
    for (; ; slot++) {
      const offset = 3 * (slot & mask);
      if (slots[offset] < 0 || (slots[offset] === left && slots[offset + 1] === right)) return offset;
    }
  }

  setRank(left, right, rank) {
    this.slots.set([left, right, rank], this.findOffset(left, right));
  }

  // Returns -1 if the pair has no merge.
  getRank(left, right) {
    return this.slots[this.findOffset(left, right) + 2];
  }
}

class MinHeap {
  constructor(capacity) {
    this.keys = new Float64Array(capacity);
    this.size = 0;
  }

  pushKey(key) {
    const { keys } = this;
    let index = this.size++;
    for (let parent; index > 0 && keys[(parent = (index - 1) >> 1)] > key; index = parent) {
      keys[index] = keys[parent];
    }
    keys[index] = key;
  }

  popKey() {
    const { keys } = this;
    const minKey = keys[0];
    const lastKey = keys[--this.size];
    let index = 0;
    for (let child; (child = 2 * index + 1) < this.size; index = child) {
      if (child + 1 < this.size && keys[child + 1] < keys[child]) child++;
      if (keys[child] >= lastKey) break;
      keys[index] = keys[child];
    }
    keys[index] = lastKey;
    return minKey;
  }
}
