#include "adata/formats/tenx/mtx_files.hpp"

#include <algorithm>
#include <array>
#include <map>

#include "adata/base/error.hpp"

namespace adata::tenx {
namespace {

/// In the order tried: "spliced" is also the end of "unspliced".
constexpr std::array<std::string_view, 4> kMatrixRoles{"matrix", "unspliced", "spliced",
                                                       "ambiguous"};

/// A folder's files, by their names in lower case and without .gz.
std::map<std::string, Path> files_in(const Path& folder) {
  std::map<std::string, Path> files;
  std::error_code unreadable;
  for (const auto& entry :
       std::filesystem::directory_iterator(folder.empty() ? "." : folder, unreadable)) {
    std::string name = lower_case(entry.path().filename().string());
    const bool zipped = name.ends_with(".gz");
    if (zipped) name.resize(name.size() - 3);
    if (!name.starts_with('.') && !(zipped && files.contains(name)))
      files[name] = folder / entry.path().filename();
  }
  return files;
}

/// What stands around a matrix's role in its name, as GEO's sample prefix does.
using Affixes = std::pair<std::string, std::string>;

Affixes affixes_of(const std::string& name, const std::map<std::string, Path>& files) {
  const std::string stem = name.substr(0, name.rfind(".mtx"));
  // kb-python gives each of its matrices names of its own.
  if (files.contains(stem + ".barcodes.txt")) return {stem + ".", ""};
  for (const std::string_view role : kMatrixRoles) {
    if (const std::size_t at = stem.rfind(role); at != std::string::npos)
      return {stem.substr(0, at), stem.substr(at + role.size())};
  }
  return {stem + ".", ""};
}

bool has_matrix(const Path& folder) {
  return std::ranges::any_of(files_in(folder),
                             [](const auto& file) { return file.first.ends_with(".mtx"); });
}

std::optional<Path> matrix_folder_in(const Path& folder) {
  if (has_matrix(folder)) return folder;
  for (const char* name :
       {"filtered_feature_bc_matrix", "filtered", "raw_feature_bc_matrix", "raw"}) {
    if (has_matrix(folder / name)) return folder / name;
  }
  return std::nullopt;
}

Path names_beside(const std::map<std::string, Path>& files, const Affixes& affixes,
                  std::initializer_list<const char*> roles) {
  const std::string bare = affixes.first.substr(0, affixes.first.find_last_not_of("._-") + 1);
  // Names without any prefix serve every matrix of the folder.
  for (const Affixes& around :
       {affixes, {bare + "_", affixes.second}, {bare + ".", affixes.second}, {}}) {
    for (const char* role : roles) {
      for (const char* extension : {".tsv", ".txt", ".csv"}) {
        const auto found = files.find(around.first + role + around.second + extension);
        if (found != files.end()) return found->second;
      }
    }
  }
  throw Error("has no " + affixes.first + *roles.begin() + affixes.second +
                  ".tsv, gzipped or not, beside the matrix",
              "Put it there");
}

}  // namespace

std::vector<Path> matrix_folders(const Path& folder) {
  if (const auto own = matrix_folder_in(folder)) return {*own};
  std::vector<Path> folders;
  for (const char* name : {"Gene", "GeneFull", "GeneFull_Ex50pAS", "GeneFull_ExonOverIntron"}) {
    if (const auto counts = matrix_folder_in(folder / name); counts && folders.empty())
      folders.push_back(*counts);
  }
  if (const auto layers = matrix_folder_in(folder / "Velocyto")) folders.push_back(*layers);
  return folders;
}

MtxFiles mtx_files_at(const Path& path) {
  const bool is_folder = std::filesystem::is_directory(path);
  const std::map<std::string, Path> files = files_in(is_folder ? path : path.parent_path());
  std::map<Affixes, Path> samples;
  for (const auto& [name, file] : files) {
    if (is_folder ? name.ends_with(".mtx") : file.filename() == path.filename())
      samples.emplace(affixes_of(name, files), file);
  }
  if (!is_folder && samples.empty())
    samples.emplace(affixes_of(lower_case(path.filename().string()), files), path);
  // STARsolo puts matrices with multi-mapping reads beside the plain one.
  if (samples.contains({}))
    std::erase_if(samples, [](const auto& sample) {
      return sample.first.first.starts_with("uniqueandmult");
    });
  if (samples.size() != 1) {
    std::vector<std::string> names;
    names.reserve(samples.size());
    for (const auto& sample : samples) names.push_back(sample.second.filename());
    throw Error("has the matrices of several samples: " + list_names(names),
                "Name one matrix file, or give them all to adata concat");
  }

  const auto& [affixes, first] = *samples.begin();
  MtxFiles found{.barcodes = names_beside(files, affixes, {"barcodes"}),
                 .features = names_beside(files, affixes, {"features", "genes"})};
  for (const std::string role : {"matrix", "spliced", "unspliced", "ambiguous"}) {
    const auto file = files.find(affixes.first + role + affixes.second + ".mtx");
    if (file != files.end())
      (role == "matrix" ? found.matrix : found.layers.set(role, {})) = file->second;
  }
  if (!is_folder || (found.matrix.empty() && found.layers.empty())) found.matrix = first;
  return found;
}

}  // namespace adata::tenx
