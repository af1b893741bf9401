#include "cli/frame/cli.hpp"

#include <new>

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

int fail(int status, const std::string& message) {
  print_message("Error: " + message);
  return status;
}

}  // namespace

int run(int argc, const char* const* argv) {
  handle_signals();
  try {
    work_under_supervision();
    return parse_command_line(argc, argv, add_commands)();
  } catch (const OutputClosed&) {
    return 0;
  } catch (const Cancelled&) {
    return fail(kSignalBase + stop_signal(), "interrupted. No file was left half written.");
  } catch (const Error& error) {
    return fail(error.code() == Code::Usage ? kUsage : kFailure, with_flags(error.message()));
  } catch (const std::bad_alloc&) {
    return fail(kFailure, "out of memory. Lower --memory or --threads.");
  } catch (const std::exception& error) {
    return fail(kFailure, error.what());
  }
}

}  // namespace adata::cli
