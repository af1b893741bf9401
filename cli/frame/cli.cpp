#include "cli/frame/cli.hpp"

#include <algorithm>
#include <new>
#include <span>

#include "adata/error.hpp"
#include "cli/commands/commands.hpp"
#include "cli/frame/signals.hpp"
#include "cli/frame/summary.hpp"
#include "cli/frame/supervisor.hpp"
#include "cli/frame/terminal.hpp"

namespace adata::cli {
namespace {

constexpr int kFailure = 1;
constexpr int kUsage = 2;
constexpr int kSignalBase = 128;

void add_commands(Command& top) {
  for (const auto add : {add_convert, add_attach, add_concat, add_subset, add_split, add_export,
                         add_view, add_ls, add_diff, add_validate, add_schema, add_history})
    add(top);
#ifdef ADATA_FOOTPRINTING
  add_smf(top);
#endif
  add_manual(top);
}

/// Tells of a failure on standard error and, under --json, on standard output too.
class Failure {
 public:
  explicit Failure(std::span<const char* const> words)
      : json_(std::ranges::count(words, std::string_view("--json")) > 0) {}

  int tell(int status, std::string_view code, const std::string& message,
           const Origin& origin = {}) const {
    print_message("Error: " + message);
    try {
      if (json_)
        print_json({{"code", code},
                    {"file", origin.file},
                    {"element", with_flags(origin.element)},
                    {"message", message}});
    } catch (const std::exception&) {
      // Standard output may be what failed.
    }
    return status;
  }

 private:
  bool json_;
};

}  // namespace

int run(int argc, const char* const* argv) {
  handle_signals();
  const Failure failure({argv, argv + argc});
  try {
    work_under_supervision();
    return parse_command_line(argc, argv, add_commands)();
  } catch (const OutputClosed&) {
    return 0;
  } catch (const Cancelled&) {
    return failure.tell(kSignalBase + stop_signal(), "interrupted",
                        "interrupted. No file was left half written.");
  } catch (const Error& error) {
    return failure.tell(error.code() == Code::Usage ? kUsage : kFailure, name_of(error.code()),
                        with_flags(error.message()), error.origin());
  } catch (const std::bad_alloc&) {
    return failure.tell(kFailure, "out_of_memory", "out of memory. Lower --memory or --threads.");
  } catch (const std::exception& error) {
    return failure.tell(kFailure, name_of(Code::Internal), error.what());
  }
}

}  // namespace adata::cli
