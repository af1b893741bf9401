#include "adata/export.hpp"

#include "api/export/writers.hpp"
#include "api/operands.hpp"
#include "runtime/input_watch.hpp"

namespace adata {
namespace {

void write_element(const Dataset& dataset, const ExportRequest& request, const ByteSink& sink,
                   Task& task) {
  if (request.form == ExportForm::Dataframe)
    return write_csv(sheet_at(dataset, request.element, task), request, sink, task);
  const Element head = head_of(element_at(dataset, request.element), request.head, task);
  request.form == ExportForm::Array ? write_npy(head, request.element, sink, task)
                                    : write_mtx(head, sink, task);
}

}  // namespace

Outcome export_element(ExportRequest request, Task& task) {
  const bool to_file = !request.output.path.empty();
  require(to_file || request.sink, "an output or a sink for an export");
  if (request.form != ExportForm::Dataframe && (request.verbatim || !request.columns.empty()))
    throw UsageError("[[columns]] and [[verbatim]] are only for a dataframe", "Leave them out");
  Input& input = request.input;
  settle_options(input.options, {{&input}}, task);
  const Destination destination = destination_of(request.output, input.path);
  if (to_file) destination.check();

  // Apart, as what reading leaves out elsewhere in the file is no loss to this export.
  const std::shared_ptr<Task> reading = task.apart();
  const Dataset dataset = open_settled(input, *reading);
  const auto write = [&](const ByteSink& sink) {
    reading->inputs().guard([&] {
      within({input.path.string(), request.element},
             [&] { write_element(dataset, request, sink, task); });
    });
  };
  to_file ? save_bytes(destination, write, task) : write(request.sink);
  pass_on_notes(reading->summary(), request.element, request.columns, task.summary());
  return outcome_of(dataset);
}

}  // namespace adata
