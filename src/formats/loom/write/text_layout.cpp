#include "formats/loom/write/text_layout.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/text.hpp"
#include "formats/loom/axis_names.hpp"
#include "formats/loom/references.hpp"
#include "model/columns.hpp"

namespace adata::loom {
namespace {

constexpr Index kLeastBytesOfAString = 32;

struct TextAttribute {
  std::string path;
  Index strings;
  /// Has every string that the attribute has.
  ArrayPtr spellings;
  Index longest = 1;
  Index bytes = 0;

  /// Readers hold the padded text in memory, which one long string could make huge.
  bool pads_well() const {
    return longest <=
           8 * (kLeastBytesOfAString + bytes / std::max<Index>(volume(spellings->shape()), 1));
  }
};

std::vector<TextAttribute> text_attributes(const LoomFile& loom) {
  std::vector<TextAttribute> found;
  for (const auto& [group, axis] :
       {std::pair(kCells.attributes, &loom.cells), std::pair(kGenes.attributes, &loom.genes)}) {
    for (const auto& [name, element] : axis->attributes) {
      const auto* categorical = element.as<Categorical>();
      const ArrayPtr values =
          categorical != nullptr ? categorical->categories : as_plain_array(element);
      if (values && values->dtype() == DType::String)
        found.push_back({join_path(group, name), volume(shape_of(element).value()), values});
    }
  }
  return found;
}

void measure(std::vector<TextAttribute>& attributes, Task& task) {
  OrderedQueue queue(task);
  for (TextAttribute& attribute : attributes) {
    for_each_box(*attribute.spellings, attribute.spellings->grain(), [&](const Box& box) {
      queue.submit([&attribute, box] {
        Values texts = attribute.spellings->read(box);
        Index longest = 0;
        Index bytes = 0;
        for (std::string& text : texts.strings()) {
          const Index length = std::ssize(encode_references(std::move(text)));
          longest = std::max(longest, length);
          bytes += length;
        }
        return [&attribute, longest, bytes] {
          attribute.longest = std::max(attribute.longest, longest);
          attribute.bytes += bytes;
        };
      });
    });
  }
  queue.drain();
}

bool is_much_of(const LoomFile& loom, const std::vector<TextAttribute>& attributes) {
  constexpr Index kManyStrings = 1'000'000;
  // So many values of a matrix take about four times the room of a string.
  constexpr Index kValuesToAString = 100;
  constexpr Index kCellsToAValue = 20;
  Index strings = 0;
  for (const TextAttribute& attribute : attributes) strings += attribute.strings;
  const auto* sparse = loom.matrix.as<SparsePtr>();
  const Index guess = volume(shape_of(loom.matrix).value()) / kCellsToAValue;
  const Index values = (sparse != nullptr ? (*sparse)->entries().value_or(guess) : guess) *
                       (1 + std::ssize(loom.layers));
  return strings > kManyStrings && strings * kValuesToAString > values;
}

void note_lists_of_one(const Mapping& globals, Summary& summary) {
  for (const auto& [name, value] : globals) {
    if (shape_of(value) == Shape{1})
      summary.warn(Code::Retyped, join_path("attrs", name),
                   "is a list of one, which in spec 2.0.1 reads back as a single value");
  }
}

}  // namespace

TextLayout plan_text_layout(const LoomFile& loom, const WriteOptions& options, Task& task) {
  const std::optional<int> wanted = options.loom.version;
  if (wanted == 3 || (!wanted && options.scope.enabled)) return {};
  const auto unfit = std::ranges::find(loom.globals, nullptr, [](const auto& global) {
    return global.value.template as<ArrayPtr>();
  });
  if (unfit != loom.globals.end()) {
    if (!wanted) return {};
    throw Error(Code::WouldLose, {{}, join_path("attrs", unfit->name)},
                fmt::format("is {}, which a global attribute of spec 2.0.1 cannot be",
                            describe_kind(unfit->value)),
                "Pass [[loom_version=3]]");
  }
  std::vector<TextAttribute> attributes = text_attributes(loom);
  if (!wanted && !is_much_of(loom, attributes)) return {};
  measure(attributes, task);
  if (!wanted && !std::ranges::all_of(attributes, &TextAttribute::pads_well)) return {};

  note_lists_of_one(loom.globals, task.summary());
  TextLayout layout{.version_2 = true};
  for (const TextAttribute& attribute : attributes)
    layout.widths[attribute.path] = attribute.longest;
  if (!wanted) {
    task.summary().info(
        Code::Large, "LOOM_SPEC_VERSION",
        "is 2.0.1, in which so much text can be compressed; [[loom_version=3]] writes 3.0.0");
  }
  return layout;
}

}  // namespace adata::loom
