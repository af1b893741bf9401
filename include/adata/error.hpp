#pragma once

#include <exception>
#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <utility>

namespace adata {

using Path = std::filesystem::path;

/// What an error or a note is about. Programs branch on this, as the wording of messages may
/// change.
enum class Code {
  Usage,        ///< The request is wrong, whatever the files hold.
  NotFound,     ///< A path does not exist.
  System,       ///< The system refused a call, as on a full disk.
  Exists,       ///< An output, or a name in it, is already there.
  Locked,       ///< Another program is writing the file.
  Changed,      ///< An input changed while it was read.
  WrongFormat,  ///< The file is not of the format that was expected.
  Damaged,      ///< Stored bytes contradict their format.
  Limit,        ///< The input is past one of the stated limits.
  Internal,     ///< A library that adata calls has failed.

  Missing,           ///< Something that is needed or usual is absent.
  WrongType,         ///< An element is of a kind that the job cannot use.
  BadValue,          ///< A value in a table or a setting makes no sense.
  Mismatch,          ///< Two things that must agree do not.
  Encoding,          ///< An element breaks a rule of its format.
  Unsupported,       ///< An element is sound, but adata cannot interpret it.
  NotRead,           ///< A part of the input belongs to nothing that is read.
  UnreadAttributes,  ///< An element is read, but not its stored attributes.
  Interpreted,       ///< Values were read by a convention that the file does not state.
  MainMatrix,        ///< Which matrix is X may not be what a reader expects.
  Large,             ///< The result is much larger than its source.
  Viewer,            ///< SCope will not show something as intended.
  Stale,             ///< Results of an earlier run remain.

  Names,          ///< Where the names of an axis come from, or what they are like.
  RepeatedNames,  ///< A name occurs more than once.
  NameTaken,      ///< Two things want one name.
  Renamed,        ///< An element has another name in the result.
  Matched,        ///< How the names of two inputs were paired.
  Unmatched,      ///< Names or values that were to be paired have no partner.
  Ambiguous,      ///< There is more than one way to pair or to read them.

  NoPlace,       ///< The result cannot hold the element.
  PartlyKept,    ///< The result holds only a part of the element.
  WouldLose,     ///< Going on would lose or alter data.
  Retyped,       ///< Values are stored as another type.
  Filled,        ///< Values that were absent are filled in.
  EntriesAdded,  ///< Sparse entries at one position are added up.
  Excluded,      ///< An option, or its default, leaves it out.
  OptionUnused,  ///< An option has no effect here.
  NothingLeft,   ///< No row or column remains to work on.

  TooLittleData,  ///< There are too few reads or calls for a step.
  NoEvidence,     ///< The reads do not show what was looked for.
  Sampled,        ///< A step used only a sample of the data.
  Doubtful,       ///< The experiment or a filter may distort the result.
};

/// In snake case, such as "repeated_names".
std::string_view name_of(Code code);

/// A message names an option as [[obs_names_attr]], or with a value as [[layer=raw]], since each
/// front end has its own spelling. This replaces each by what `spell` makes of its id and value.
std::string spell_options(
    std::string_view message,
    const std::function<std::string(std::string_view id, std::string_view value)>& spell);

/// Where a value is stored: a file as the user named it, and a path inside that file.
struct Origin {
  std::string file;
  std::string element;
};

/// A refusal or failure that the user can act on. It reads "file: element: problem. Remedy".
class Error : public std::exception {
 public:
  Error(Code code, std::string problem, std::string remedy = {});
  Error(Code code, const Origin& origin, std::string problem, std::string remedy = {});

  /// Records where the error arose. The first, innermost, origin wins.
  void locate(const Origin& origin);

  Code code() const { return code_; }
  const Origin& origin() const { return origin_; }
  const std::string& problem() const { return problem_; }
  const std::string& remedy() const { return remedy_; }
  /// The whole message, for `spell_options`.
  std::string message() const;
  /// The same, with options spelled as `layer=raw`.
  const char* what() const noexcept override { return what_.c_str(); }

 private:
  Code code_;
  Origin origin_;
  std::string problem_;
  std::string remedy_;
  std::string what_;
};

/// The request is wrong, whatever the files hold.
class UsageError : public Error {
 public:
  explicit UsageError(std::string problem, std::string remedy = {})
      : Error(Code::Usage, std::move(problem), std::move(remedy)) {}
  UsageError(const Origin& origin, std::string problem, std::string remedy = {})
      : Error(Code::Usage, origin, std::move(problem), std::move(remedy)) {}
};

/// A UsageError of its own class, for front ends whose language has one for it.
class MissingInput : public UsageError {
 public:
  explicit MissingInput(const Path& path)
      : UsageError({path.string(), {}}, "does not exist", "Check the path") {}
};

/// An element is sound, but of a kind that the model cannot hold. Readers leave it out by name.
class Unsupported : public Error {
 public:
  explicit Unsupported(std::string problem, std::string remedy = {})
      : Error(Code::Unsupported, std::move(problem), std::move(remedy)) {}
  Unsupported(const Origin& origin, std::string problem, std::string remedy = {})
      : Error(Code::Unsupported, origin, std::move(problem), std::move(remedy)) {}
};

/// Thrown through running work once it has been asked to stop.
class Cancelled : public std::exception {
 public:
  const char* what() const noexcept override { return "interrupted"; }
};

/// Throws std::invalid_argument unless a function's precondition holds: a mistake of its caller,
/// which no file can cause.
void require(bool precondition, const char* what);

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
