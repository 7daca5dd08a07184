"""Continued BPE in Python: python continued_bpe.py TEXT BASE_JSON ENTRY_COUNT OUTPUT_JSON.

This is the baseline of extend.py. tokenizers 0.23 encodes each distinct piece once, and the
merge loop is incremental: a heap of pair counts, and an index from each pair to its words.
"""

import heapq
import json
import sys
from collections import Counter, defaultdict
from itertools import pairwise

import regex
from tokenizers import Tokenizer

# Twice as fast as the library's `pre_tokenize_str`.
GPT2_PATTERN = r"'s|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+"


def learn_merges(words, counts, first_id, merge_count):
    pair_counts, words_by_pair = defaultdict(int), defaultdict(set)
    for index, word in enumerate(words):
        for pair in pairwise(word):
            pair_counts[pair] += counts[index]
            words_by_pair[pair].add(index)
    heap = [(-count, pair) for pair, count in pair_counts.items()]
    heapq.heapify(heap)
    merges = []
    while heap and len(merges) < merge_count:
        negative_count, best = heapq.heappop(heap)
        if -negative_count != pair_counts[best]:
            heapq.heappush(heap, (-pair_counts[best], best))
            continue
        if -negative_count < 2:
            break
        new_id, new_pairs = first_id + len(merges), set()
        merges.append(best)
        for index in words_by_pair.pop(best):
            word, count = words[index], counts[index]
            for pair in pairwise(word):
                pair_counts[pair] -= count
            for offset in range(len(word) - 1):
                if offset + 1 < len(word) and (word[offset], word[offset + 1]) == best:
                    word[offset : offset + 2] = [new_id]
            for pair in pairwise(word):
                pair_counts[pair] += count
                if new_id in pair:
                    words_by_pair[pair].add(index)
                    new_pairs.add(pair)
        for pair in new_pairs:
            heapq.heappush(heap, (-pair_counts[pair], pair))
    return merges


def main(text_path, base_path, entry_count, output_path):
    base, pattern, pieces = Tokenizer.from_file(base_path), regex.compile(GPT2_PATTERN), Counter()
    with open(text_path, encoding="utf-8") as file:
        for line in file:
            pieces.update(pattern.findall(json.loads(line)["text"]))
    words = [encoding.ids for encoding in base.encode_batch_fast(list(pieces))]
    spec = json.loads(base.to_str())
    names = sorted(vocab := spec["model"]["vocab"], key=vocab.get)
    for left, right in learn_merges(words, list(pieces.values()), len(names), int(entry_count)):
        vocab[names[left] + names[right]] = len(names)
        names.append(names[left] + names[right])
        spec["model"]["merges"].append([names[left], names[right]])
    with open(output_path, "w", encoding="utf-8") as file:
        file.write(json.dumps(spec))


if __name__ == "__main__":
    main(*sys.argv[1:])
