#include "adata/ops/convert.hpp"

#include "adata/base/error.hpp"

namespace adata {

Converted convert(const Conversion& conversion, Context& context) {
  const Output& output = conversion.output;
  const Format& to = output_format(output.path, output.format);
  const Format& from = input_format(conversion.input, conversion.input_format, context);
  const Destination destination{output.path, output.overwrite, false, {conversion.input}};
  destination.check();

  const Origin source{conversion.input.string(), {}};
  Dataset dataset =
      within(source, [&] { return from.read(conversion.input, conversion.read, context); });
  Converted converted{std::string(from.name), std::string(to.name), dataset.shape()};
  const Plan plan = to.plan(std::move(dataset), output.options, context);
  if (output.dry_run) return converted;

  const StagedOutput staged(destination);
  within({output.path.string(), {}}, [&] { plan(staged.path()); });
  staged.sync();
  context.check_cancelled();
  staged.commit();
  return converted;
}

}  // namespace adata
