#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "adata/views.hpp"
#include "core/text.hpp"
#include "formats/loom/read/reader.hpp"
#include "model/algorithms/compare.hpp"
#include "model/columns.hpp"

namespace adata::loom {
namespace {

ArrayPtr edge_list(const Node& graph, const std::string& name) {
  const NodePtr member = graph.child(name);
  if (!member) throw Unsupported(fmt::format("lacks its '{}' array", name));
  const Stored stored = member->is_group() ? Stored{} : member->content();
  if (stored.kind == Stored::Kind::Simple) {
    ArrayPtr list = stored.fields[0].array;
    if (list->rank() == 2 && list->length() == 1) list = transposed(list);
    list = squeezed(list, 1);
    if (list->rank() == 1 && is_real(list->dtype())) return list;
  }
  throw Unsupported(fmt::format("has an '{}' that is not a list of numbers", name));
}

struct VertexRange {
  double lowest = INFINITY;
  double highest = -INFINITY;

  void include(const Array& vertices) {
    for_each_block(vertices, [&](Range, Values values) {
      const Values numbers = cast(std::move(values), DType::Float64);
      for (const double vertex : numbers.as<double>()) {
        if (vertex != std::floor(vertex)) {
          throw Unsupported(fmt::format("has the vertex {}, which is no whole number", vertex));
        }
        lowest = std::min(lowest, vertex);
        highest = std::max(highest, vertex);
      }
    });
  }
};

ArrayPtr less_one(const ArrayPtr& vertices) {
  return mapped(cast(vertices, DType::Int64), DType::Int64, [](Values values) {
    for (std::int64_t& vertex : values.as<std::int64_t>()) --vertex;
    return values;
  });
}

/// Repeated edges add up, which a narrow integer may not hold.
SparsePtr from_edges(const ArrayPtr& from, const ArrayPtr& to, const ArrayPtr& weights,
                     Index length, Task* checking) {
  const Shape shape{length, length};
  SparsePtr graph = from_triplets(from, to, weights, shape);
  if (checking == nullptr || !is_integer(weights->dtype())) return graph;
  SparsePtr wide = from_triplets(from, to, cast(weights, DType::Float64), shape);
  const SparsePtr sums = merged(wide);
  return same_values(sums, cast(cast(sums, weights->dtype()), DType::Float64), *checking) ? graph
                                                                                          : wide;
}

struct Graph {
  SparsePtr matrix;
  bool shifted;
  /// Uses neither vertex 0 nor vertex n, so either numbering would fit.
  bool ambiguous;
};

/// If `checking` is null, only metadata is read, and the vertices are taken on trust.
Graph read_graph(const Node& graph, const AxisNames& axis, Index length, const TypeRestorer& types,
                 Task* checking) {
  const ArrayPtr from = edge_list(graph, "a");
  const ArrayPtr to = edge_list(graph, "b");
  const ArrayPtr stored = edge_list(graph, "w");
  const ArrayPtr weights = as_plain_array(types.restored(stored, *graph.require("w")));
  if (from->length() != to->length() || from->length() != weights->length()) {
    throw Unsupported(fmt::format("has a, b and w of unequal lengths ({}, {} and {})",
                                  from->length(), to->length(), weights->length()));
  }
  VertexRange range;
  if (checking != nullptr) {
    range.include(*from);
    range.include(*to);
  }
  const auto count = static_cast<double>(length);
  if (range.lowest >= 1 && range.highest == count) {
    return {from_edges(less_one(from), less_one(to), weights, length, checking), true, false};
  }
  if (range.lowest < 0 || range.highest >= count) {
    throw Unsupported(fmt::format("has vertices from {} to {}, but the matrix has {}", range.lowest,
                                  range.highest, counted(length, axis.noun)));
  }
  return {from_edges(from, to, weights, length, checking), false,
          from->length() > 0 && range.lowest > 0};
}

}  // namespace

Mapping read_graphs(const Node& root, const AxisNames& axis, Index length,
                    const ReadOptions& options, Leftovers& leftovers, Task& task) {
  Summary& summary = leftovers.summary();
  Mapping graphs;
  bool any_shifted = false;
  std::vector<std::string> ambiguous;
  const auto read = [&](const std::string& name, const NodePtr& node) {
    const Graph graph = read_graph(*node, axis, length, leftovers.types(),
                                   options.detail != Detail::Everything ? nullptr : &task);
    const std::string key = graphs.free_name(name);
    graphs.set(key, merged(graph.matrix, node->origin(), summary));
    if (key != name) summary.renamed(node->path(), join_path(axis.pairs, key), "the name is taken");
    if (graph.shifted)
      summary.info(Code::Interpreted, node->path(),
                   "vertices numbered from 1 were shifted to start at 0");
    any_shifted = any_shifted || graph.shifted;
    if (graph.ambiguous) ambiguous.push_back(node->path());

    leftovers.for_each_member(node, [&](const std::string& part, const NodePtr& member) {
      if (part != "a" && part != "b" && part != "w") return leftovers.keep(member);
      leftovers.keep_attributes_of(*member);
    });
  };
  leftovers.for_each_member(root.child(axis.graphs), read);
  leftovers.for_each_member(root.child(axis.old_graphs), read);

  for (const std::string& path : any_shifted ? ambiguous : std::vector<std::string>()) {
    summary.warn(Code::Interpreted, path,
                 "read as numbered from 0, but it may count from 1 as another graph here does");
  }
  return graphs;
}

}  // namespace adata::loom
