#include "adata/cli/cli.hpp"

#include <new>

#include "adata/base/error.hpp"
#include "adata/cli/commands.hpp"
#include "adata/cli/hdf5_guard.hpp"
#include "adata/cli/signals.hpp"
#include "adata/cli/terminal.hpp"

namespace adata::cli {
namespace {

constexpr int kFailure = 1;
constexpr int kUsage = 2;
constexpr int kSignalBase = 128;

void add_commands(Command& top) {
  for (const auto add :
       {add_convert, add_attach, add_concat, add_subset, add_split, add_export, add_view, add_ls,
        add_diff, add_validate, add_schema, add_history, add_smf, add_manual})
    add(top);
}

int fail(int status, const std::string& message) {
  print_message("Error: " + message);
  return status;
}

}  // namespace

int run(int argc, const char* const* argv) {
  handle_signals();
  guard_against_hdf5();
  try {
    return parse_command_line(argc, argv, add_commands)();
  } catch (const OutputClosed&) {
    return 0;
  } catch (const Cancelled&) {
    return fail(kSignalBase + stop_signal(), "interrupted. No file was left half written.");
  } catch (const UsageError& error) {
    return fail(kUsage, error.what());
  } catch (const std::bad_alloc&) {
    return fail(kFailure, "out of memory. Lower --memory or --threads.");
  } catch (const std::exception& error) {
    return fail(kFailure, error.what());
  }
}

}  // namespace adata::cli
