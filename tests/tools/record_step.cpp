// Lets the Python tests reach the provenance call.
// usage: record_step INPUT OUTPUT STEP stage|edit [SETTING VALUE]...

#include <adata/convert.hpp>
#include <adata/views.hpp>
#include <iostream>

int main(int argc, char** argv) try {
  const std::vector<std::string> words(argv, argv + argc);
  adata::StepRecord step{
      .name = words.at(3), .inputs = {words[1]}, .argv = words, .is_stage = words.at(4) == "stage"};
  for (std::size_t i = 5; i < words.size(); i += 2)
    step.params.set(words[i], adata::text_scalar(words.at(i + 1)));
  adata::Task task;
  adata::save_with_provenance(adata::open({words[1]}, task), step, {words[2]}, task);
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
