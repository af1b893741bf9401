#pragma once

#include <exception>
#include <string>
#include <string_view>
#include <utility>

namespace adata {

/// Where a value is stored: a file as the user named it, and a path inside that file.
struct Origin {
  std::string file;
  std::string element;
};

/// A refusal or failure that the user can act on. It reads "file: element: problem. Remedy".
class Error : public std::exception {
 public:
  explicit Error(std::string problem, std::string remedy = {});
  Error(const Origin& origin, std::string problem, std::string remedy = {});

  /// Records where the error arose. The first, innermost, origin wins.
  void locate(const Origin& origin);

  const Origin& origin() const { return origin_; }
  const std::string& problem() const { return problem_; }
  const char* what() const noexcept override { return message_.c_str(); }

 private:
  Origin origin_;
  std::string problem_;
  std::string remedy_;
  std::string message_;
};

/// The request is wrong, whatever the files hold.
class UsageError : public Error {
 public:
  using Error::Error;
};

/// An element is sound, but of a kind that the model cannot hold. Readers leave it out by name.
class Unsupported : public Error {
 public:
  using Error::Error;
};

/// Thrown through running work once it has been asked to stop.
class Cancelled : public std::exception {
 public:
  const char* what() const noexcept override { return "interrupted"; }
};

/// Stored bytes contradict their format.
Error damaged(std::string problem, const Origin& origin = {});

Error changed_while_read(const Origin& origin = {});

/// A system call failed with the given errno; `action` reads like "cannot write".
Error system_failure(std::string_view action, int error_number, const Origin& origin = {});

/// Runs `work`, and places any Error that it throws, but for a UsageError, at `origin`.
template <class Work>
decltype(auto) within(const Origin& origin, Work&& work) {
  try {
    return std::forward<Work>(work)();
  } catch (const UsageError&) {
    throw;
  } catch (Error& error) {
    error.locate(origin);
    throw;
  }
}

}  // namespace adata
