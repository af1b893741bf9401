// The snippets of the library guide. Run it in a folder with cells.h5ad, whose obs has a column
// `sample` with the values A and B.
#include <adata/combine.hpp>
#include <adata/inspect.hpp>
#include <adata/validate.hpp>
#include <iostream>

namespace {

std::atomic<int> stop{0};

void watch_a_call(const std::shared_ptr<adata::Runtime>& runtime) {
  const auto show = [](const std::string& element, double done) {
    std::clog << element << ": " << 100 * done << "%\n";
  };
  adata::Task task(runtime, {.stop = &stop, .on_progress = show});
  adata::convert({.input = {"cells.h5ad"}, .output = {"cells.loom"}}, task);
  for (const adata::Note& note : task.summary().notes()) {
    if (note.kind == adata::Note::Kind::LeftOut) std::cout << "Lost " << note.element << '\n';
  }
}

void reshape_in_memory(const std::shared_ptr<adata::Runtime>& runtime) {
  adata::Task task(runtime);
  const adata::Dataset all = adata::open({"cells.h5ad"}, task);
  const adata::Dataset a = adata::subset(all, {.obs = {.query = "sample == A"}}, task);
  const adata::Dataset b = adata::subset(all, {.obs = {.query = "sample == B"}}, task);
  const adata::Dataset both = adata::concatenated({{a, "A"}, {b, "B"}}, {}, task);
  for (const adata::Fact& difference : adata::diff(all, both, {}, task).differences)
    std::cout << difference.key << " differs: " << difference.value << '\n';
  adata::save(both, {"both.h5ad"}, {"cells.h5ad"}, task);
}

void call_commands(const std::shared_ptr<adata::Runtime>& runtime) {
  adata::Task task(runtime);
  const adata::SplitRequest request{
      .input = {"cells.h5ad"}, .output = {"samples"}, .column = "sample"};
  for (const auto& part : adata::split(request, task).parts) {
    const bool valid = adata::validate({.input = {part.path}}, task).is_valid();
    std::cout << part.label << ": " << part.size << (valid ? " cells\n" : " cells, invalid\n");
  }
}

void branch_on_a_code(const std::shared_ptr<adata::Runtime>& runtime) {
  adata::Task task(runtime);
  try {
    adata::convert({.input = {"cells.h5ad"}, .output = {"cells.loom"}}, task);
  } catch (const adata::Error& error) {
    if (error.code() != adata::Code::Exists) throw;
    std::cout << "Keeping " << error.origin().file << '\n';
  }
}

}  // namespace

int main() try {
  const auto runtime = std::make_shared<adata::Runtime>(adata::Resources{.threads = 4});
  watch_a_call(runtime);
  reshape_in_memory(runtime);
  call_commands(runtime);
  branch_on_a_code(runtime);
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
