#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <deque>
#include <set>

#include "adata/ordered_queue.hpp"
#include "core/text.hpp"
#include "io/file_name.hpp"
#include "io/input_file.hpp"
#include "io/staged_output.hpp"
#include "provenance/input_record.hpp"
#include "runtime/progress.hpp"
#include "smf/options/record.hpp"
#include "smf/raw/raw_stage.hpp"
#include "smf/run/ledger.hpp"

namespace adata::smf {
namespace {

using Status = Milestone::Status;
using Listener = std::function<void(const Milestone&)>;

struct LaterStage {
  Stages id;
  Outcome (*run)(StageRequest, Task&);

  std::string file() const { return name_of(id) + ".h5ad"; }
};

constexpr std::array<LaterStage, 3> kLaterStages{
    {{Stages::Preprocess, run_preprocess}, {Stages::Spatial, run_spatial}, {Stages::Hmm, run_hmm}}};
constexpr const char* kRawFile = "raw.h5ad";
constexpr const char* kReportFile = "report.html";

/// A Zarr store's own time does not change when a chunk deep inside it does.
std::string fingerprint_of_folder(const Path& folder) {
  namespace fs = std::filesystem;
  std::set<std::string> files;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder)) {
    if (!entry.is_regular_file()) continue;
    files.insert(fmt::format("{} {} {}", entry.path().lexically_relative(folder).string(),
                             entry.file_size(),
                             entry.last_write_time().time_since_epoch().count()));
  }
  return sha1_hex(fmt::to_string(fmt::join(files, "\n")));
}

/// The parts of the files' paths that can name their reads' samples: all below the folder that
/// holds every set of reads.
std::vector<std::string> naming_paths(const std::vector<Path>& files) {
  Path common = read_set_of(files.front()).path.parent_path();
  for (const Path& file : files) {
    const Path folder = read_set_of(file).path.parent_path();
    while (*folder.lexically_relative(common).begin() == "..") common = common.parent_path();
  }
  std::vector<std::string> paths;
  paths.reserve(files.size());
  for (const Path& file : files)
    paths.push_back(std::filesystem::absolute(file).lexically_normal().lexically_relative(common));
  return paths;
}

/// Options that name a file count by its content, wherever it lies.
Recipe recipe_for(std::string output, Stages stage, const Options& options, Json inputs,
                  const Task& task) {
  Recipe recipe{.output = std::move(output), .inputs = std::move(inputs)};
  for (const auto& [name, value, is_path] : given_options(stage, options)) {
    if (is_path && names_a_file(value)) {
      recipe.inputs.push_back(describe_input(value, name, task));
    } else if (std::error_code absent; is_path && std::filesystem::is_directory(value, absent)) {
      recipe.settings[name] = fingerprint_of_folder(value);
    } else {
      recipe.settings[name] = printable(value);
    }
  }
  return recipe;
}

/// The results of one region, or of all together.
struct Target {
  std::string region;
  Path folder;
  Ledger ledger;
  Recipe raw;
};

/// Judged by its reads if they are at hand, and else by the raw stage that it has already.
bool is_small(const Target& target, const ReadStore* reads) {
  constexpr Index kMostValues = 2'000'000;
  constexpr std::uintmax_t kMostBytes = 2 * kMiB;
  if (reads != nullptr) {
    const RegionReads& block = reads->blocks.front();
    return std::ssize(block.rows) * block.region.span.size() <= kMostValues;
  }
  std::error_code absent;
  const std::uintmax_t bytes = std::filesystem::file_size(target.ledger.path_of(kRawFile), absent);
  return absent || bytes <= kMostBytes;
}

/// Milestones that wait for their turn, with the summaries that they refer to.
class HeldMilestones {
 public:
  void add(const Milestone& one) {
    milestones_.push_back({one.region, one.name, one.input, one.output, one.status, one.outcome,
                           summaries_.emplace_back(one.summary)});
  }

  void tell(const Listener& listener) const { std::ranges::for_each(milestones_, listener); }

 private:
  std::deque<Summary> summaries_;
  std::vector<Milestone> milestones_;
};

class Pipeline {
 public:
  Pipeline(const PipelineRequest& request, const Task& task, const Listener& on_milestone)
      : request_(request),
        whole_(task),
        on_milestone_(on_milestone),
        raw_({request.inputs, options_of_raw(), {}, request.argv}, task) {}

  void run_together(const Path& folder) {
    within({raw_.alignments().front().string(), {}}, [&] { check_total_length(raw_.regions()); });
    Target target = target_in(folder, "", raw_recipe(options_of_raw()));
    make_all(
        target, [&](Task& task) { return raw_.collect(raw_.regions(), task); }, on_milestone_);
  }

  void run_by_region(const Path& folder) {
    Options options = options_of_raw();
    options.raw.regions.clear();
    Recipe recipe = raw_recipe(options);
    FileNames names;
    Named<Target> targets;
    std::vector<Region> stale;
    for (const Region& region : raw_.regions()) {
      recipe.settings["region"] = printable(region.label);
      const Target& target = targets.set(
          region.label, target_in(folder / names.next(region.label), region.label, recipe));
      if (!target.ledger.is_current(recipe)) stale.push_back(region);
    }

    // The reads stay in this task's scratch space until every region is written.
    const auto reading = whole_.apart();
    Named<ReadStore> reads = read_regions(stale, stale.size() == targets.size(), *reading);
    make_regions(targets, reads);
  }

 private:
  /// A sheet is applied once, in preprocess, so that a corrected one does not repeat raw. So is
  /// the grouping, which may be by one of its columns.
  Options options_of_raw() const {
    Options options = request_.options;
    options.samples = {};
    return options;
  }

  Recipe raw_recipe(Options options) const {
    options.raw.input_path.clear();
    Json inputs = Json::array();
    for (const Path& path : raw_.alignments())
      inputs.push_back(describe_input(path, "alignments", whole_));
    Recipe recipe = recipe_for(kRawFile, Stages::Raw, options, std::move(inputs), whole_);
    for (const std::string& path : naming_paths(raw_.alignments()))
      recipe.settings["file " + printable(path)] = "";
    return recipe;
  }

  /// Refuses, before any long work, a folder whose files would be lost.
  Target target_in(const Path& folder, std::string region, Recipe raw) const {
    Target target{std::move(region), folder, Ledger(folder, request_.overwrite), std::move(raw)};
    target.ledger.check_same_inputs(target.raw, raw_.alignments());
    for (const char* file : {kRawFile, kReportFile}) target.ledger.check_replaceable(file);
    for (const LaterStage& stage : kLaterStages) target.ledger.check_replaceable(stage.file());
    return target;
  }

  /// One pass over the alignments for all of them.
  Named<ReadStore> read_regions(const std::vector<Region>& regions, bool is_all, Task& task) const {
    Named<ReadStore> by_region;
    if (regions.empty()) return by_region;
    try {
      ReadStore all = raw_.collect(regions, task);
      for (RegionReads& block : all.blocks) {
        ReadStore& own = by_region.set(block.region.label, {{}, all.origins, all.tally});
        own.blocks.push_back(std::move(block));
      }
      on_milestone_({"", "read", raw_.alignments().front(), {}, Status::Made, {}, task.summary()});
    } catch (const NothingToAnalyse&) {
      if (is_all) throw;
    }
    return by_region;
  }

  /// Small regions are made side by side, as each keeps hardly one thread busy. Their milestones
  /// are told in order all the same.
  void make_regions(Named<Target>& targets, Named<ReadStore>& reads) {
    // Bounds the memory and the temporary files, however many threads there are.
    constexpr Index kMostAtOnce = 12;
    const bool may_exceed = static_cast<Index>(whole_.runtime().window()) > kMostAtOnce;
    const auto task = whole_.apart();
    std::vector<NothingToAnalyse> failures;
    const auto keep = [&](const std::optional<NothingToAnalyse>& failure) {
      if (failure) failures.push_back(*failure);
    };
    OrderedQueue queue(*task);
    for (Index number = 0; auto& entry : targets) {
      ReadStore* const own = reads.find(entry.name);
      if (++number % kMostAtOnce == 0 && may_exceed) queue.drain();
      if (!is_small(entry.value, own)) {
        queue.drain();
        keep(make_region(entry.value, own, on_milestone_));
        continue;
      }
      queue.submit([&, own, &target = entry.value]() -> OrderedQueue::Finish {
        const Progress::Muted muted;
        const auto held = std::make_shared<HeldMilestones>();
        const auto failure = make_region(target, own, std::bind_front(&HeldMilestones::add, held));
        return [&, held, failure] {
          held->tell(on_milestone_);
          keep(failure);
        };
      });
      task->progress().expect(static_cast<double>(targets.size()));
      task->progress().begin_step("regions", static_cast<double>(number));
      task->progress().step_reached(1);
    }
    queue.drain();
    if (failures.size() == targets.size()) throw NothingToAnalyse(failures.front());
  }

  /// Why the region was skipped, if it was. `reads` is null if none were collected for it.
  std::optional<NothingToAnalyse> make_region(Target& target, ReadStore* reads,
                                              const Listener& tell) const {
    try {
      const OutputFolder created(target.folder);
      const auto take_reads = [&](Task&) {
        if (reads == nullptr) throw NothingToAnalyse("no read lies in it");
        return std::move(*reads);
      };
      make_all(target, take_reads, tell);
      return std::nullopt;
    } catch (const NothingToAnalyse& failure) {
      Summary summary;
      summary.warn(Code::TooLittleData, target.region,
                   std::string("skipped: ") + failure.message());
      if (std::error_code absent; std::filesystem::exists(target.folder / kReportFile, absent))
        summary.warn(Code::Stale, target.folder.string(),
                     "still has the results of an earlier run, made with other settings or inputs");
      tell({target.region, "", {}, target.folder, Status::Skipped, {}, summary});
      return failure;
    }
  }

  /// `reads` is called only if the raw stage is not current.
  void make_all(Target& target, const std::function<ReadStore(Task&)>& reads,
                const Listener& tell) const {
    make_or_reuse(
        target, "raw", raw_.alignments().front(), target.raw, tell,
        [&](const Output& output, Task& task) { return raw_.save(reads(task), output, task); });
    Path input = target.ledger.path_of(kRawFile);
    const auto described = [&] { return Json::array({target.ledger.as_input(input.filename())}); };
    for (const LaterStage& stage : kLaterStages) {
      const Recipe recipe =
          recipe_for(stage.file(), stage.id, request_.options, described(), whole_);
      make_or_reuse(target, name_of(stage.id), input, recipe, tell,
                    [&](const Output& output, Task& task) {
                      return stage.run({{input}, request_.options, output, request_.argv}, task);
                    });
      input = target.ledger.path_of(recipe.output);
    }
    make_or_reuse(target, "report", input, {.output = kReportFile, .inputs = described()}, tell,
                  [&](const Output& output, Task& task) {
                    write_report(input, {output.path, output.overwrite}, task);
                    return std::nullopt;
                  });
    target.ledger.flush();
  }

  void make_or_reuse(
      Target& target, const std::string& name, const Path& input, const Recipe& recipe,
      const Listener& tell,
      const std::function<std::optional<Outcome>(const Output&, Task&)>& make) const {
    const Output output{.path = target.ledger.path_of(recipe.output), .overwrite = true};
    const auto task = whole_.apart();
    // A run that is stopped here must not lose the step before.
    if (task->cancelled()) target.ledger.flush();
    task->check_cancelled();
    std::optional<Outcome> outcome;
    const bool reused = target.ledger.is_current(recipe);
    if (!reused) target.ledger.record(recipe, [&] { outcome = make(output, *task); });
    tell({target.region, name, input, output.path, reused ? Status::Reused : Status::Made, outcome,
          task->summary()});
  }

  const PipelineRequest& request_;
  const Task& whole_;
  const Listener& on_milestone_;
  RawStage raw_;
};

}  // namespace

void run_pipeline(const PipelineRequest& request, const Task& task,
                  const std::function<void(const Milestone&)>& on_milestone) {
  check(request.options);
  const Path& path = request.options.run.output;
  if (path.empty())
    throw UsageError("no folder for the results was given", "Pass [[output=FOLDER]]");
  // Later stages read these, so a fault in them would otherwise show only after raw.
  if (!request.options.hmm.models.empty()) check_exists(request.options.hmm.models);
  const SampleSheet checked(request.options.samples, task);
  Pipeline pipeline(request, task, on_milestone);
  const OutputFolder folder(path);
  request.options.run.split_regions ? pipeline.run_by_region(path) : pipeline.run_together(path);
}

}  // namespace adata::smf
