// Keeps the cells with more than 100 genes. The input may be in any format, and of any size.
#include <adata/convert.hpp>
#include <adata/reshape.hpp>
#include <adata/views.hpp>
#include <iostream>

int main(int argc, char** argv) try {
  if (argc != 3) throw adata::UsageError("needs an input and an output");
  adata::Task task;
  const adata::Dataset all = adata::open({argv[1]}, task);
  const adata::SparsePtr x = adata::as_sparse(all.x.value(), adata::Axis::Rows);

  // Blocks of rows arrive on all threads, and each fills its own part.
  std::vector<std::uint8_t> keep(x->lines());
  adata::scan(*x->open(task), x->lines(), task, [&](const adata::SparseBlock& block) {
    for (adata::Index i = 0; i < block.lines.size(); ++i)
      keep[block.lines.begin + i] = block.offsets[i + 1] - block.offsets[i] > 100 ? 1 : 0;
    return nullptr;
  });

  const auto cells = adata::Selection::of_flags(keep);
  adata::save(adata::selected(all, adata::Axis::Rows, cells, task), {argv[2]}, {argv[1]}, task);
  std::cout << "Kept " << cells.size() << " of " << keep.size() << " cells\n";
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
