#include "adata/base/error.hpp"

#include <fmt/core.h>

#include <cerrno>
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

Error::Error(std::string problem, std::string remedy)
    : Error(Origin{}, std::move(problem), std::move(remedy)) {}

Error::Error(const Origin& origin, std::string problem, std::string remedy)
    : problem_(std::move(problem)), remedy_(std::move(remedy)) {
  locate(origin);
}

void Error::locate(const Origin& origin) {
  if (origin_.file.empty()) origin_.file = origin.file;
  if (origin_.element.empty() && origin_.file == origin.file) origin_.element = origin.element;

  message_.clear();
  if (!origin_.file.empty()) message_ += origin_.file + ": ";
  if (!origin_.element.empty()) message_ += origin_.element + ": ";
  message_ += problem_ + ".";
  if (!remedy_.empty()) message_ += " " + remedy_ + ".";
}

Error damaged(std::string problem, const Origin& origin) {
  return {origin, std::move(problem), "The file is damaged: copy or export it again"};
}

Error changed_while_read(const Origin& origin) {
  return {origin, "was changed or removed while it was being read",
          "Try again once nothing writes to it"};
}

Error system_failure(std::string_view action, int error_number, const Origin& origin) {
  return {origin, fmt::format("{}: {}", action, std::generic_category().message(error_number)),
          remedy_for(error_number)};
}

}  // namespace adata
