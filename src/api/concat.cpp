#include <algorithm>
#include <set>

#include "adata/combine.hpp"
#include "api/operands.hpp"
#include "core/text.hpp"
#include "io/file_name.hpp"
#include "ops/layout.hpp"

namespace adata {
namespace {

void check_request(const ConcatRequest& request) {
  if (request.inputs.empty()) throw UsageError("no inputs were given", "Name at least one");
  check_keys(request.keys, request.inputs.size());
  const ConcatOptions& options = request.options;
  if (!request.keys.empty() && options.label.empty() && !options.index_unique)
    throw UsageError("[[keys]] is only for use with [[label]] or [[index_unique]]",
                     "Add one of them");
  if (options.fill && options.join != Join::Outer)
    throw UsageError("[[fill_value]] is only for use with [[join=outer]]",
                     "Add that, or leave it out");
}

/// The files' bare names, or their paths if those would not tell them apart.
std::vector<std::string> default_keys(const std::vector<Path>& files) {
  std::vector<std::string> keys(files.size());
  std::ranges::transform(files, keys.begin(), bare_name_of);
  if (std::set(keys.begin(), keys.end()).size() == keys.size()) return keys;
  std::ranges::transform(files, keys.begin(),
                         [](const Path& file) { return printable(file.string()); });
  return keys;
}

void refuse_unchosen_layer(const Input& input, const Dataset& dataset, Task& task) {
  const std::string& layer = input.options.loom.layer;
  if (input_format(input.path, input.format, task).has_choice_of_x || layer == "matrix" ||
      !dataset.layers.contains(layer))
    return;
  throw UsageError({input.path.string(), "layers/" + layer},
                   "[[layer]] chooses the X of looms alone, and would join theirs to this file's X",
                   "Leave it out; the layer is joined under its own name");
}

}  // namespace

Outcome concat(ConcatRequest request, Task& task) {
  check_request(request);
  if (request.keys.empty()) request.keys = default_keys(request.inputs);
  std::vector<Input> sources = inputs_at(request.inputs);
  settle_options(request.reading, {addresses_of(sources), &request.output}, task);
  check_output(request.output, request.inputs);

  const std::optional<Layout> layout = sources.front().options.layout;
  std::vector<ConcatInput> inputs;
  std::set<std::string> formats;
  for (std::size_t i = 0; i < sources.size(); ++i) {
    task.check_cancelled();
    sources[i].options.layout.reset();
    inputs.push_back({open_settled(sources[i], task), sources[i].path.string(), request.keys[i]});
    refuse_unchosen_layer(sources[i], inputs.back().dataset, task);
    formats.insert(inputs.back().dataset.source.format);
  }
  Outcome read = outcome_of(inputs.front().dataset);
  read.input_format = list_names({formats.begin(), formats.end()});
  read.further_inputs = std::ssize(inputs) - 1;
  Dataset result = concatenated(std::move(inputs), request.options, task);
  if (layout) set_layout(result, *layout, task);
  return save_reshaped(std::move(result), read,
                       {.name = "concat", .inputs = request.inputs, .argv = request.argv},
                       request.output, task);
}

}  // namespace adata
