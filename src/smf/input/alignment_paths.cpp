#include "smf/input/alignment_paths.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "core/text.hpp"
#include "io/input_file.hpp"
#include "smf/input/barcodes.hpp"

namespace adata::smf {
namespace {

namespace fs = std::filesystem;

/// MinKNOW and dorado name a folder after the barcode, or in bam_pass after its alias.
bool is_barcode_folder(const Path& folder) {
  const std::string name = folder.filename();
  const std::string id = barcode_id_in(name);
  return (barcode_number(id) && name.ends_with(id)) || name == kUnclassified ||
         folder.parent_path().filename() == "bam_pass";
}

/// Such as FAZ06917_pass_barcode01_0d85015e_9bf5b3eb_12.
bool is_numbered_chunk(const std::string& stem) {
  constexpr std::size_t kRunIdLength = 8;
  const std::vector<std::string> words = split_trimmed(stem, "_");
  if (words.size() < 4 || std::ranges::count(words, "pass") == 0) return false;
  const std::string& run = words[words.size() - 2];
  const bool is_run_id =
      run.size() == kRunIdLength && run.find_first_not_of("0123456789abcdef") == std::string::npos;
  return (is_run_id || is_bare_barcode(run)) &&
         words.back().find_first_not_of("0123456789") == std::string::npos;
}

bool has_alignment_extension(const Path& path) {
  const std::string extension = lower_case(path.extension().string());
  return extension == ".bam" || extension == ".cram" || extension == ".sam";
}

/// `seen` keeps a link to a folder above from being followed for ever.
void list_folder(const Path& folder, std::set<Path>& seen, std::vector<Path>& found) {
  if (!seen.insert(fs::canonical(folder)).second) return;
  std::set<Path> files;
  std::set<Path> folders;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    const std::string name = entry.path().filename();
    // The sequencer puts the reads that failed its own QC in bam_fail.
    if (name.starts_with('.') || name == "bam_fail") continue;
    if (entry.is_directory()) {
      folders.insert(entry.path());
    } else if (has_alignment_extension(entry.path())) {
      files.insert(entry.path());
    }
  }
  found.insert(found.end(), files.begin(), files.end());
  for (const Path& inner : folders) {
    if (files.empty() || is_barcode_folder(inner)) list_folder(inner, seen, found);
  }
}

}  // namespace

std::vector<Path> alignment_paths(const std::vector<Path>& inputs) {
  std::vector<Path> paths;
  // Only files of one size can be the same, which keeps thousands of chunks quick.
  std::map<std::uintmax_t, std::vector<Path>> by_size;
  for (const Path& input : inputs) {
    // A file's name can become a barcode, for which "stdin" reads better than "-".
    std::vector<Path> found{input == "-" ? "/dev/stdin" : input};
    check_exists(found.front());
    if (fs::is_directory(input)) {
      std::set<Path> seen;
      found.clear();
      list_folder(input, seen, found);
    }
    if (found.empty())
      throw Error(Code::Missing, {input.string(), {}}, "holds no BAM, CRAM or SAM file",
                  "Give the folder that does");
    for (const Path& path : found) {
      std::error_code has_no_size;
      std::vector<Path>& alike = by_size[fs::file_size(path, has_no_size)];
      const auto is_same = [&](const Path& other) { return is_same_input(path, other); };
      if (std::ranges::none_of(alike, is_same)) paths.push_back(alike.emplace_back(path));
    }
  }
  return paths;
}

ReadSet read_set_of(const Path& file) {
  Path path = fs::absolute(file).lexically_normal();
  if (const Path folder = path.parent_path(); is_barcode_folder(folder)) {
    const std::string name = folder.filename();
    return {folder, name, barcode_in(name).empty() ? name : barcode_in(name)};
  }
  std::string name = (path.extension() == ".gz" ? path.stem() : path).stem();
  if (is_numbered_chunk(name)) {
    name.resize(name.rfind('_'));
    path.replace_filename(name);
  }
  const bool unclassified = name.find(kUnclassified) != std::string::npos;
  return {path, name, unclassified ? std::string(kUnclassified) : barcode_id_in(name)};
}

}  // namespace adata::smf
