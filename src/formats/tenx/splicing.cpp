#include "formats/tenx/splicing.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "adata/selection.hpp"
#include "adata/views.hpp"
#include "formats/tenx/features.hpp"

namespace adata::tenx {
namespace {

class SummedLines : public SparseReader {
 public:
  SummedLines(const std::vector<SparsePtr>& terms, DType dtype, Task& task) : dtype_(dtype) {
    for (const SparsePtr& term : terms) terms_.push_back(cast(term, dtype)->open(task));
  }

  Range slab_from(Index begin, std::size_t bytes) const override {
    Range slab{begin, kMaxAxisLength};
    for (const auto& term : terms_)
      slab.end = std::min(slab.end, term->slab_from(begin, bytes / terms_.size()).end);
    return slab;
  }

  SparseBlock read(Range lines, std::size_t /*bytes*/) const override {
    std::vector<SparseBlock> blocks;
    blocks.reserve(terms_.size());
    for (const auto& term : terms_) blocks.push_back(term->read_all(lines));
    SparseBlock sum{lines, {0}, {}, Values(dtype_, 0)};
    for (Index line = 0; line < lines.size(); ++line) {
      for (const SparseBlock& block : blocks) append_lines(sum, block, {line, line + 1});
      // The terms' lines become one.
      sum.offsets[line + 1] = sum.offsets.back();
      sum.offsets.resize(line + 2);
    }
    make_canonical(sum);
    return sum;
  }

 private:
  DType dtype_;
  std::vector<ReaderPtr> terms_;
};

SparsePtr summed(const std::vector<SparsePtr>& terms) {
  if (terms.size() == 1) return terms.front();
  DType dtype = terms.front()->dtype();
  for (const SparsePtr& term : terms) dtype = common_type(dtype, term->dtype());
  return sparse_view(dtype, terms.front()->shape(), Axis::Rows, std::nullopt,
                     [=](Task& task) { return std::make_shared<SummedLines>(terms, dtype, task); });
}

bool has_usa_names(const Array& ids) {
  const Index genes = ids.length() / 3;
  if (genes == 0 || ids.length() % 3 != 0 ||
      !ids.read_rows({genes, genes + 1}).strings().front().ends_with("-U"))
    return false;
  const std::vector<std::string> names = ids.read_all().strings();
  for (Index i = 0; i < genes; ++i) {
    if (names[genes + i] != names[i] + "-U" || names[2 * genes + i] != names[i] + "-A")
      return false;
  }
  return true;
}

}  // namespace

void set_x_from_layers(Dataset& dataset, const Words& layers, Summary& summary) {
  std::vector<SparsePtr> terms;
  for (const std::string_view name : layers)
    terms.push_back(*find_as<SparsePtr>(dataset.layers, name));
  dataset.x = summed(terms);
  summary.state("X", fmt::format("{}", fmt::join(layers, " + ")));
}

void split_usa_columns(Dataset& dataset, Task& task) {
  const auto* ids = find_as<ArrayPtr>(dataset.var.columns, kIds);
  if (ids == nullptr || !dataset.x || !dataset.layers.empty() || !has_usa_names(**ids)) return;
  const Index columns = (*ids)->length();
  const auto third = [&](Index i) {
    return Selection::of_range({i * columns / 3, (i + 1) * columns / 3}, columns);
  };
  Index next = 0;
  for (const char* name : {"spliced", "unspliced", "ambiguous"})
    dataset.layers.set(name, selected(*dataset.x, Axis::Columns, third(next++), task));
  for (auto& column : dataset.var.columns)
    column.value = selected(column.value, Axis::Rows, third(0), task);
  // As alevin-fry's own loaders have it for whole cells.
  set_x_from_layers(dataset, {"spliced", "ambiguous"}, task.summary());
}

}  // namespace adata::tenx
