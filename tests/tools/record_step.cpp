// Lets the Python tests reach the provenance call.
// usage: record_step INPUT OUTPUT STEP stage|edit [SETTING VALUE]...

#include <iostream>

#include "adata/model/array_views.hpp"
#include "adata/ops/open.hpp"
#include "adata/schema/provenance.hpp"

int main(int argc, char** argv) try {
  const std::vector<std::string> words(argv, argv + argc);
  adata::schema::Step step{
      .name = words.at(3), .inputs = {words[1]}, .argv = words, .is_stage = words.at(4) == "stage"};
  for (std::size_t i = 5; i < words.size(); i += 2)
    step.params.set(words[i], adata::text_scalar(words.at(i + 1)));
  adata::Context context;
  adata::schema::save_with_provenance(adata::open({words[1]}, context), step, {words[2]}, context);
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
