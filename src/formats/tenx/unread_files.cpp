#include "formats/tenx/unread_files.hpp"

#include "core/text.hpp"
#include "formats/tenx/mtx_files.hpp"

namespace adata::tenx {
namespace {

/// One spelling for a/b, ./a/b/ and a/c/../b.
Path normal_form(const Path& path) {
  return (std::filesystem::absolute(path) / "").lexically_normal().parent_path();
}

bool has_counts(const Path& path) {
  std::error_code unreadable;
  return std::filesystem::is_directory(path, unreadable)
             ? !matrix_folders(path).empty()
             : lower_case(path.filename().string()).find(".mtx") != std::string::npos;
}

}  // namespace

const Path& UnreadFiles::take(const Path& file) {
  for (Path path = normal_form(file); path.has_relative_path(); path = path.parent_path())
    taken_.insert(path);
  return file;
}

void UnreadFiles::summary(const std::vector<Path>& candidates, Summary& summary) const {
  for (const Path& path : candidates) {
    if (taken_.contains(normal_form(path))) {
      std::error_code no_folder;
      this->summary({std::filesystem::directory_iterator(path, no_folder), {}}, summary);
    } else if (!path.filename().string().starts_with('.')) {
      summary.left_out(Code::NotRead, path.string(),
                       has_counts(path) ? "it has other counts; give it as the input to read them"
                                        : "it is not read with the matrix");
    }
  }
}

}  // namespace adata::tenx
