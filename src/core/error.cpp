#include "adata/error.hpp"

#include <fmt/format.h>

#include <array>
#include <cerrno>
#include <stdexcept>
#include <system_error>

namespace adata {
namespace {

std::string remedy_for(int error_number) {
  switch (error_number) {
    case ENOSPC:
    case EDQUOT: return "Free some space, or write to another disk";
    case EFBIG: return "Raise the file size limit (ulimit -f), or write to another disk";
    case EACCES:
    case EPERM:
    case EROFS: return "Check the permissions, or choose another location";
    case ENOENT:
    case ENOTDIR: return "Check the path";
    case EMFILE: return "Raise the limit on open files (ulimit -n)";
    default: return "Check the disk and try again";
  }
}

}  // namespace

std::string_view name_of(Code code) {
  static constexpr std::array kNames{"usage",           "not_found",     "system",
                                     "exists",          "locked",        "changed",
                                     "wrong_format",    "damaged",       "limit",
                                     "internal",        "missing",       "wrong_type",
                                     "bad_value",       "mismatch",      "encoding",
                                     "unsupported",     "not_read",      "unread_attributes",
                                     "interpreted",     "main_matrix",   "large",
                                     "viewer",          "stale",         "names",
                                     "repeated_names",  "name_taken",    "renamed",
                                     "matched",         "unmatched",     "ambiguous",
                                     "no_place",        "partly_kept",   "would_lose",
                                     "retyped",         "filled",        "entries_added",
                                     "excluded",        "option_unused", "nothing_left",
                                     "too_little_data", "no_evidence",   "sampled",
                                     "doubtful"};
  static_assert(kNames.size() == static_cast<std::size_t>(Code::Doubtful) + 1);
  return kNames[static_cast<std::size_t>(code)];
}

std::string spell_options(
    std::string_view message,
    const std::function<std::string(std::string_view id, std::string_view value)>& spell) {
  std::string spelled;
  for (std::size_t end = 0; (end = message.find("]]")) != std::string_view::npos;
       message.remove_prefix(end + 2)) {
    const std::size_t begin = message.rfind("[[", end);
    const std::string_view option = begin < end ? message.substr(begin + 2, end - begin - 2) : "";
    const std::string_view id = option.substr(0, option.find('='));
    // A name in R's style, such as x[[layer]], is the user's text.
    const bool starts_word =
        begin == 0 ||
        (begin < end && std::string_view(" (").find(message[begin - 1]) != std::string_view::npos);
    if (!starts_word || id.empty() ||
        id.find_first_not_of("abcdefghijklmnopqrstuvwxyz_") != std::string_view::npos) {
      spelled += message.substr(0, end + 2);
      continue;
    }
    spelled += message.substr(0, begin);
    spelled += spell(id, option.substr(std::min(option.size(), id.size() + 1)));
  }
  return spelled += message;
}

void require(bool precondition, const char* what) {
  if (!precondition) throw std::invalid_argument(fmt::format("adata needs {}", what));
}

Error::Error(Code code, std::string problem, std::string remedy)
    : Error(code, Origin{}, std::move(problem), std::move(remedy)) {}

Error::Error(Code code, const Origin& origin, std::string problem, std::string remedy)
    : code_(code), problem_(std::move(problem)), remedy_(std::move(remedy)) {
  locate(origin);
}

void Error::locate(const Origin& origin) {
  if (origin_.file.empty()) origin_.file = origin.file;
  if (origin_.element.empty() && origin_.file == origin.file) origin_.element = origin.element;

  what_ = spell_options(message(), [](std::string_view id, std::string_view value) {
    return fmt::format("`{}{}{}`", id, value.empty() ? "" : "=", value);
  });
}

std::string Error::message() const {
  std::string text;
  if (!origin_.file.empty()) text += origin_.file + ": ";
  if (!origin_.element.empty()) text += origin_.element + ": ";
  return text + problem_ + (remedy_.empty() ? "" : ". ") + remedy_ + ".";
}

Error damaged(std::string problem, const Origin& origin) {
  return {Code::Damaged, origin, std::move(problem),
          "The file is damaged: copy or export it again"};
}

Error changed_while_read(const Origin& origin) {
  return {Code::Changed, origin, "was changed or removed while it was being read",
          "Try again once nothing writes to it"};
}

Error system_failure(std::string_view action, int error_number, const Origin& origin) {
  return {error_number == ENOENT ? Code::NotFound : Code::System, origin,
          fmt::format("{}: {}", action, std::generic_category().message(error_number)),
          remedy_for(error_number)};
}

}  // namespace adata
