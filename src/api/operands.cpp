#include "api/operands.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "core/text.hpp"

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

}  // namespace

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
  if (written != nullptr)
    refuse_unused(files.output->options, &Format::writing_options, "writing", {written});
  for (const Format* format : all_formats()) {
    if (format->settle_options != nullptr) format->settle_options(read, files, task.summary());
  }
}

std::vector<Input> inputs_at(const std::vector<Path>& paths) {
  std::vector<Input> inputs(paths.size());
  std::ranges::transform(paths, inputs.begin(), [](const Path& path) { return Input{path}; });
  return inputs;
}

std::vector<Input*> addresses_of(std::vector<Input>& inputs) {
  std::vector<Input*> addresses(inputs.size());
  std::ranges::transform(inputs, addresses.begin(), [](Input& input) { return &input; });
  return addresses;
}

void check_keys(const std::vector<std::string>& keys, std::size_t files) {
  if (keys.empty() || keys.size() == files) return;
  throw UsageError(fmt::format("[[keys]] has {} for {}", counted(std::ssize(keys), "name"),
                               counted(static_cast<Index>(files), "file")),
                   "Give one for each, in their order");
}

}  // namespace adata
