#include "ops/split.hpp"

#include <fmt/format.h>

#include "adata/combine.hpp"
#include "api/operands.hpp"
#include "io/file_name.hpp"
#include "io/staged_output.hpp"
#include "io/text_table.hpp"
#include "provenance/sidecar.hpp"
#include "store/plain_output.hpp"

namespace adata {
namespace {

using Parts = std::vector<SplitOutcome::Part>;

/// Removes the files that a failed split had added. Those that it replaced are whole, and stay.
class NewFiles {
 public:
  NewFiles() = default;
  NewFiles(const NewFiles&) = delete;
  NewFiles& operator=(const NewFiles&) = delete;
  ~NewFiles() {
    std::error_code left_behind;
    for (const Path& path : paths_) std::filesystem::remove_all(path, left_behind);
  }

  void expect(const Path& path) {
    std::error_code unknown;
    if (std::filesystem::symlink_status(path, unknown).type() ==
        std::filesystem::file_type::not_found)
      paths_.push_back(path);
  }
  void keep() { paths_.clear(); }

 private:
  std::vector<Path> paths_;
};

Parts name_parts(const Partition& partition, const SplitRequest& request) {
  const std::string_view extension = output_format({}, request.output.format).extension;
  FileNames names;
  Parts parts;
  for (const auto& [label, positions] : partition.groups()) {
    const std::string name = fmt::format("{}{}{}", names.next(label), request.suffix, extension);
    parts.push_back({label, request.output.path / name, positions.size()});
  }
  return parts;
}

void write_manifest(const Parts& parts, const ByteSink& sink) {
  sink("label,file,size\n");
  for (const auto& [label, path, size] : parts)
    sink(fmt::format("{},{},{}\n", csv_cell(label), csv_cell(path.filename().string()), size));
}

void save_parts(Partition& partition, const Parts& parts, const SplitRequest& request, Task& task) {
  const Path& input = request.input.path;
  Output output = request.output;
  for (const SplitOutcome::Part& part : parts) {
    output.path = part.path;
    check_output(output, {input});
  }
  const Destination manifest{request.manifest(), output.overwrite, false, {input}};
  if (!request.no_manifest) manifest.check();

  // Each holds a file open, for its lock.
  constexpr std::size_t kPartsAtOnce = 16;
  NewFiles added;
  StagedOutputs staged;
  for (std::size_t i = 0; i < parts.size(); ++i) {
    output.path = parts[i].path;
    added.expect(output.path);
    added.expect(sidecar_path(output.path));
    stage_with_provenance(
        within({input.string(), {}}, [&] { return partition.part(i); }),
        {.name = "split", .inputs = {input}, .argv = request.argv, .is_stage = false}, output,
        staged, task);
    if (staged.size() >= kPartsAtOnce || i + 1 == parts.size()) staged.commit(&task);
  }
  if (!request.no_manifest && !output.dry_run)
    save_bytes(manifest, std::bind_front(write_manifest, parts), task);
  added.keep();
}

}  // namespace

Path SplitRequest::manifest() const {
  return output.path / (bare_name_of(input.path) + "_manifest.csv");
}

SplitOutcome split(SplitRequest request, Task& task) {
  const auto own = command_task(task);
  require(!request.output.in_place && !request.output.path.empty(),
          "a folder for the parts of a split, which is never in place");
  if (request.suffix.find('/') != std::string::npos)
    throw UsageError("[[suffix]] has a /", "Give the folder with [[output]]");
  if (request.output.format.empty()) {
    const Format& from = input_format(request.input.path, request.input.format, *own);
    request.output.format =
        from.plan != nullptr && !from.holds_only_x ? from.name : default_format().name;
  }
  // Reading may already spill into it.
  const OutputFolder folder(request.output.path);
  Dataset dataset = open_for(request.input, request.output, *own);
  SplitOutcome outcome{outcome_of(dataset)};
  if (request.axis == Axis::Columns && raw_becomes_x(dataset, request.output)) {
    throw UsageError("[[layer=raw]] would give every part all of raw's genes",
                     "Convert to a loom with it first, and split that");
  }
  Partition partition = within({request.input.path.string(), {}}, [&] {
    return Partition(std::move(dataset), request.axis, request.column, request.least_size, *own);
  });
  outcome.read.output_format = request.output.format;
  outcome.parts = name_parts(partition, request);
  save_parts(partition, outcome.parts, request, *own);
  return outcome;
}

}  // namespace adata
