#include "api/operands.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "formats/format.hpp"
#include "formats/modalities.hpp"
#include "ops/shared.hpp"
#include "runtime/input_watch.hpp"

namespace adata {
namespace {

template <class Options>
using OptionsOfFormat = std::span<const FormatOption<Options>> Format::*;

/// Refuses each of the options in `list` that is given, unless one of the `used` formats takes it.
template <class Options>
void refuse_unused(const Options& options, OptionsOfFormat<Options> list, const char* verb,
                   const std::vector<const Format*>& used) {
  for (const Format* owner : all_formats()) {
    for (const FormatOption<Options>& option : owner->*list) {
      const auto takes_it = [&](const Format* format) {
        return std::ranges::count(format->*list, option.id, &FormatOption<Options>::id) > 0;
      };
      if (!option.is_given(options) || std::ranges::any_of(used, takes_it)) continue;
      std::vector<std::string_view> nouns;
      for (const Format* format : all_formats()) {
        if (takes_it(format) && std::ranges::count(nouns, format->noun) == 0)
          nouns.push_back(format->noun);
      }
      throw UsageError(
          fmt::format("[[{}]] is only for {} {}", option.id, verb, fmt::join(nouns, " or ")),
          std::string(option.remedy));
    }
  }
}

/// `mod` chooses among an input's modalities, and names the one of an output.
void settle_modality(const std::string& name, const std::vector<const Format*>& read,
                     const Format* written, Output* output) {
  if (name.empty()) return;
  if (written != nullptr && written->has_modalities) {
    output->options.modality = name;
  } else if (std::ranges::none_of(read, &Format::has_modalities)) {
    throw UsageError("[[mod]] is only for reading or writing a file with modalities, such as h5mu",
                     "Leave it out");
  }
}

}  // namespace

std::shared_ptr<Task> command_task(Task& caller) {
  std::shared_ptr<Task> task = caller.apart();
  caller.summary().follow(task->summary());
  return task;
}

// `read` is a copy, since it may be an input's own options, which this changes.
// NOLINTNEXTLINE(performance-unnecessary-value-param)
void settle_options(ReadOptions read, const Operands& files, Task& task) {
  const Format* written =
      files.output != nullptr ? &output_format(files.output->path, files.output->format) : nullptr;
  std::vector<const Format*> formats_read;
  for (const auto* inputs : {&files.inputs, &files.without_x}) {
    for (Input* input : *inputs) {
      task.check_cancelled();
      formats_read.push_back(&input_format(input->path, input->format, task));
      input->format = formats_read.back()->name;
      input->options = read;
    }
  }
  refuse_unused(read, &Format::reading_options, "reading", formats_read);
  settle_modality(read.modality, formats_read, written, files.output);
  if (written != nullptr)
    refuse_unused(files.output->options, &Format::writing_options, "writing", {written});
  for (const Format* format : all_formats()) {
    if (format->settle_options != nullptr) format->settle_options(read, files, task.summary());
  }
}

Dataset open_settled(const Input& input, Task& task) {
  const Format& format = input_format(input.path, input.format, task);
  const std::shared_ptr<Task> reading = task.apart(input.path.string());
  task.follow(*reading);
  return within({input.path.string(), {}}, [&] {
    Dataset dataset = reading->inputs().explaining(
        [&] { return format.read(input.path, input.options, *reading); });
    dataset.source.file = input.path.string();
    dataset.readings = {reading};
    if (!input.options.modality.empty() && !dataset.modalities.empty())
      dataset = chosen_modality(dataset, input.options.modality, *reading);
    if (input.options.layout) set_layout(dataset, *input.options.layout, *reading);
    return dataset;
  });
}

Dataset open(const Input& input, Task& task) {
  Input settled = input;
  settle_options(input.options, {{&settled}}, task);
  return open_settled(settled, task);
}

Dataset open_for(Input input, Output& output, Task& task) {
  settle_options(input.options, {{&input}, &output}, task);
  return fit_for(output, open_settled(input, task), task);
}

Dataset fit_for(const Output& output, Dataset dataset, Task& task) {
  if (output_format(output.path, output.format).has_modalities) return dataset;
  return only_modality(std::move(dataset), task);
}

}  // namespace adata
