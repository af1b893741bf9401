#include "adata/ops/open.hpp"

#include "adata/base/error.hpp"
#include "adata/ops/layout.hpp"

namespace adata {

Dataset open(const Input& input, Context& context) {
  const Format& format = input_format(input.path, input.format, context);
  return within({input.path.string(), {}}, [&] {
    Dataset dataset = context.inputs().explaining(
        [&] { return format.read(input.path, input.options, context); });
    if (input.options.layout) set_layout(dataset, *input.options.layout, context);
    return dataset;
  });
}

}  // namespace adata
