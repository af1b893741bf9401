#include "store/codec/huffman.hpp"

#include <algorithm>
#include <array>
#include <queue>

namespace adata {
namespace {

std::vector<unsigned> tree_depths(const std::vector<std::uint64_t>& counts) {
  using Weighted = std::pair<std::uint64_t, std::size_t>;
  std::priority_queue<Weighted, std::vector<Weighted>, std::greater<>> lightest;
  for (std::size_t symbol = 0; symbol < counts.size(); ++symbol) {
    if (counts[symbol] > 0) lightest.emplace(counts[symbol], symbol);
  }
  // Inner nodes are numbered after the symbols, so a parent of 0 means none.
  std::vector<std::size_t> parents(counts.size(), 0);
  while (lightest.size() > 1) {
    std::uint64_t weight = 0;
    for (int child = 0; child < 2; ++child, lightest.pop()) {
      weight += lightest.top().first;
      parents[lightest.top().second] = parents.size();
    }
    lightest.emplace(weight, parents.size());
    parents.push_back(0);
  }
  std::vector<unsigned> depths(parents.size(), 0);
  for (std::size_t node = parents.size(); node-- > 0;) {
    if (parents[node] != 0) depths[node] = depths[parents[node]] + 1;
  }
  depths.resize(counts.size());
  return depths;
}

/// Deflate packs a code starting from its highest bit.
Bits reversed(std::uint64_t code, unsigned length) {
  Bits bits;
  for (unsigned bit = length; bit-- > 0;) bits = bits.then({code >> bit & 1, 1});
  return bits;
}

struct LengthSymbol {
  unsigned symbol;
  Bits extra;
};

/// Code lengths, with runs of zeros as the symbols 17 and 18.
std::vector<LengthSymbol> with_zero_runs(const std::vector<unsigned>& lengths) {
  std::vector<LengthSymbol> symbols;
  for (std::size_t at = 0; at < lengths.size();) {
    std::size_t zeros = 0;
    while (zeros < 138 && at + zeros < lengths.size() && lengths[at + zeros] == 0) ++zeros;
    if (zeros >= 11) {
      symbols.push_back({18, {zeros - 11, 7}});
    } else if (zeros >= 3) {
      symbols.push_back({17, {zeros - 3, 3}});
    } else {
      symbols.push_back({lengths[at], {}});
    }
    at += zeros >= 3 ? zeros : 1;
  }
  return symbols;
}

}  // namespace

std::vector<Bits> huffman_code(std::vector<std::uint64_t> counts, unsigned longest) {
  // A code is complete only with two symbols or more.
  for (std::size_t symbol = 0; std::ssize(counts) - std::ranges::count(counts, 0U) < 2; ++symbol) {
    counts[symbol] = std::max<std::uint64_t>(counts[symbol], 1);
  }
  std::vector<unsigned> lengths = tree_depths(counts);
  while (std::ranges::max(lengths) > longest) {
    for (std::uint64_t& count : counts) count = (count + 3) / 4;
    lengths = tree_depths(counts);
  }

  std::vector<Bits> code(counts.size());
  std::uint64_t next = 0;
  for (unsigned length = 1; length <= longest; ++length, next *= 2) {
    for (std::size_t symbol = 0; symbol < code.size(); ++symbol) {
      if (lengths[symbol] == length) code[symbol] = reversed(next++, length);
    }
  }
  return code;
}

std::vector<Bits> dynamic_block_header(std::span<const Bits> literals_and_lengths) {
  constexpr unsigned kLongestLengthCode = 7;
  std::vector<unsigned> lengths;
  for (const Bits bits : literals_and_lengths) lengths.push_back(bits.count);
  lengths.insert(lengths.end(), {1, 1});  // Two distance codes, as some readers reject one alone.

  const std::vector<LengthSymbol> symbols = with_zero_runs(lengths);
  std::vector<std::uint64_t> counts(kLengthCodeOrder.size(), 0);
  for (const LengthSymbol& item : symbols) ++counts[item.symbol];
  const std::vector<Bits> code = huffman_code(counts, kLongestLengthCode);

  std::vector<Bits> header{{}};
  const auto add = [&](Bits bits) {
    if (header.back().count + bits.count > Bits::kMost) header.emplace_back();
    header.back() = header.back().then(bits);
  };
  add({kFinalDynamicBlock, 3});
  add({literals_and_lengths.size() - 257, 5});
  add({2 - 1, 5});
  add({kLengthCodeOrder.size() - 4, 4});
  for (const unsigned symbol : kLengthCodeOrder) add({code[symbol].count, 3});
  for (const LengthSymbol& item : symbols) add(code[item.symbol].then(item.extra));
  return header;
}

}  // namespace adata
