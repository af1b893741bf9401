#include "formats/tenx/mtx_files.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <map>
#include <set>

#include "adata/error.hpp"
#include "core/text.hpp"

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

constexpr std::array<std::string_view, 4> kTableExtensions{".tsv", ".txt", ".csv", ".bed"};

/// A file's name in lower case and without .gz.
std::string plain_name(const Path& file) {
  std::string name = lower_case(file.filename().string());
  if (name.ends_with(".gz")) name.resize(name.size() - 3);
  return name;
}

/// By plain name. Of two with the same, the one that is not gzipped.
using Listing = std::map<std::string, Path>;

Listing files_in(const Path& folder) {
  Listing files;
  std::error_code unreadable;
  for (const auto& entry :
       std::filesystem::directory_iterator(folder.empty() ? "." : folder, unreadable)) {
    const std::string name = plain_name(entry);
    const bool zipped = name.size() != entry.path().filename().string().size();
    if (!name.starts_with('.') && !(zipped && files.contains(name)))
      files[name] = folder / entry.path().filename();
  }
  return files;
}

Path file_called(const std::string& name, const Listing& files) {
  const auto found = files.find(name);
  return found != files.end() ? found->second : Path();
}

/// What stands around a layout's word in a name, as GEO's sample prefix does.
struct Affixes {
  std::string prefix;
  std::string suffix;

  Affixes without_separator() const {
    return {prefix.substr(0, prefix.find_last_not_of("._-") + 1), suffix};
  }
  std::size_t size() const { return prefix.size() + suffix.size(); }
  auto operator<=>(const Affixes&) const = default;
};

/// One way to understand a matrix's name.
struct Guess {
  MtxFile file;
  const CountLayout::Matrix* role;
  Affixes affixes;
  /// How many of the two files of names have the matrix's own affixes.
  int own_names = 0;

  Affixes sample() const { return affixes.without_separator(); }

  /// The best guess has the greatest merit. "spliced" is also the end of "unspliced", so a longer
  /// word wins. If no names are found, the error should ask for those of a layout that takes any
  /// extension.
  auto merit() const {
    const int found = (file.cells.empty() ? 0 : 1) + (file.features.empty() ? 0 : 1);
    return std::tuple(found, own_names, found > 0 || file.layout->extension.empty(),
                      count_layouts().data() - file.layout, role->word.size());
  }

  std::string name_for(std::string_view word, const Affixes& around) const {
    const std::string whole =
        word.starts_with('*') ? std::string(role->word).append(word.substr(1)) : std::string(word);
    return around.prefix + whole + around.suffix;
  }

  Path names_at(const Words& words, const Affixes& around, const Listing& files) const {
    const std::string_view only = file.layout->extension;
    for (const std::string_view word : words) {
      for (const std::string_view extension : kTableExtensions) {
        if (!only.empty() && extension != only) continue;
        Path found = file_called(name_for(word, around).append(extension), files);
        if (!found.empty()) return found;
      }
    }
    return {};
  }

  Path find_names(const Words& words, const Listing& files) {
    const auto [bare, suffix] = sample();
    for (const Affixes& around : {affixes, {bare + "_", suffix}, {bare + ".", suffix}}) {
      if (Path found = names_at(words, around, files); !found.empty()) {
        ++own_names;
        return found;
      }
    }
    // Names without any affix serve every matrix of the folder.
    return names_at(words, {}, files);
  }
};

Guess best_guess(const Path& matrix, const Listing& files) {
  const std::string name = plain_name(matrix);
  const std::string stem = name.substr(0, name.rfind(".mtx"));
  std::vector<Guess> guesses;
  for (const CountLayout& layout : count_layouts()) {
    for (const CountLayout::Matrix& role : layout.matrices) {
      const std::size_t at = stem.rfind(role.word);
      if (at == std::string::npos) continue;
      Guess guess{{.matrix = matrix, .layer = std::string(role.layer), .layout = &layout},
                  &role,
                  {stem.substr(0, at), stem.substr(at + role.word.size())}};
      guess.file.cells = guess.find_names(layout.cells, files);
      guess.file.features = guess.find_names(layout.features, files);
      guesses.push_back(std::move(guess));
    }
  }
  return std::ranges::max(guesses, {}, &Guess::merit);
}

void check_names_are_there(const Guess& guess) {
  const MtxFile& file = guess.file;
  const CountLayout& layout = *file.layout;
  for (const auto& [path, word] :
       {std::pair(file.cells, layout.cells.front()), {file.features, layout.features.front()}}) {
    if (path.empty()) {
      Affixes around = guess.affixes;
      if (guess.role->word.empty() && !word.starts_with('.')) around.prefix += '.';
      const std::string name =
          guess.name_for(word, around).append(layout.extension.empty() ? ".tsv" : layout.extension);
      throw Error(Code::Missing, "has no " + name + ", gzipped or not, beside the matrix",
                  "Put it there");
    }
    // STARsolo's junctions are named by a link to SJ.out.tab, which breaks when the folder is
    // moved.
    if (std::filesystem::is_symlink(path) && !std::filesystem::exists(path)) {
      throw Error(
          Code::NotFound, {path.string(), {}},
          "is a link to " + std::filesystem::read_symlink(path).string() + ", which is not there",
          "Put that file in the link's place");
    }
  }
}

using Samples = std::map<Affixes, std::vector<Guess>>;

/// A matrix beside the plain one that has no barcodes of its own is no other sample. STARsolo's
/// matrices with multi-mapping reads are such.
bool is_variant_of_plain(const std::vector<Guess>& sample, const Samples& samples) {
  const auto plain = samples.find({});
  if (plain == samples.end() || &plain->second == &sample) return false;
  const Path& cells = sample.front().file.cells;
  return cells.empty() || cells == plain->second.front().file.cells;
}

std::vector<Guess> only_sample_in(const Samples& samples) {
  std::vector<std::string> names;
  std::vector<Guess> only;
  for (const auto& [affixes, sample] : samples) {
    if (is_variant_of_plain(sample, samples)) continue;
    only = sample;
    std::set<std::string> layers;
    for (const Guess& guess : sample) {
      if (layers.empty() || layers.contains(guess.file.layer))
        names.push_back(guess.file.matrix.filename());
      layers.insert(guess.file.layer);
    }
  }
  if (names.size() != 1) {
    throw Error(Code::Ambiguous, "has the matrices of several samples: " + list_names(names),
                "Name one matrix file, or give them all to adata concat");
  }
  return only;
}

/// The chosen matrix, and the layers that have the same names.
std::vector<Guess> sample_around(const Guess& chosen, const Samples& samples) {
  std::vector<Guess> sample{chosen};
  const auto siblings = samples.find(chosen.sample());
  if (siblings == samples.end()) return sample;
  for (const Guess& other : siblings->second) {
    const MtxFile& file = other.file;
    if (!file.layer.empty() && file.layer != chosen.file.layer && file.cells == chosen.file.cells &&
        file.features == chosen.file.features)
      sample.push_back(other);
  }
  return sample;
}

/// Without any affix to go by, only tables and matrices are taken for a sample's.
bool is_named_for(const Affixes& sample, const std::string& name) {
  if (sample.size() == 0) {
    const std::string extension = Path(name).extension();
    return extension == ".mtx" || std::ranges::count(kTableExtensions, extension) > 0;
  }
  const auto ends_word = [&](std::size_t at) {
    return std::isalnum(static_cast<unsigned char>(name[at])) == 0;
  };
  return name.starts_with(sample.prefix) &&
         (sample.prefix.empty() || ends_word(sample.prefix.size())) &&
         name.find(sample.suffix + ".", sample.prefix.size()) != std::string::npos;
}

/// GSM1_2_barcodes.tsv is not GSM1's if there is a sample GSM1_2.
std::vector<Path> files_of(const Affixes& own, const Samples& samples, const Listing& files) {
  std::vector<Path> found;
  for (const auto& file : files) {
    const auto claims_it = [&](const auto& other) {
      return other.first.size() > own.size() && is_named_for(other.first, file.first) &&
             !(own.size() == 0 && is_variant_of_plain(other.second, samples));
    };
    if (is_named_for(own, file.first) && std::ranges::none_of(samples, claims_it))
      found.push_back(file.second);
  }
  return found;
}

Path companion_of(const Path& names, const char* ending, const Listing& files) {
  return file_called(Path(plain_name(names)).stem().string() + ending, files);
}

Path symbol_table_near(const Path& folder, const std::string& name, const Listing& files) {
  if (name.empty()) return {};
  const Path beside = file_called(name, files);
  return beside.empty() ? file_called(name, files_in(folder / "..")) : beside;
}

bool has_matrix(const Path& folder) {
  return std::ranges::any_of(files_in(folder),
                             [](const auto& file) { return file.first.ends_with(".mtx"); });
}

std::optional<Path> matrix_folder_in(const Path& folder) {
  if (has_matrix(folder)) return folder;
  for (const std::string_view name : matrix_subfolders()) {
    if (has_matrix(folder / name)) return folder / name;
  }
  return std::nullopt;
}

}  // namespace

std::vector<Path> matrix_folders(const Path& folder) {
  if (const auto own = matrix_folder_in(folder)) return {*own};
  std::vector<Path> folders;
  for (const std::string_view name : solo_subfolders()) {
    const auto counts = matrix_folder_in(folder / name);
    if (counts && (folders.empty() || name == "Velocyto")) folders.push_back(*counts);
  }
  return folders;
}

MtxSample mtx_sample_at(const Path& path) {
  const bool is_folder = std::filesystem::is_directory(path);
  const Path folder = is_folder ? path : path.parent_path();
  const Listing files = files_in(folder);
  Samples samples;
  for (const auto& [name, file] : files) {
    if (!name.ends_with(".mtx")) continue;
    const Guess guess = best_guess(file, files);
    samples[guess.sample()].push_back(guess);
  }
  for (auto& sample : samples) {
    std::ranges::stable_sort(sample.second, {}, [](const Guess& guess) {
      return std::pair(!guess.file.layer.empty(), guess.role - guess.file.layout->matrices.data());
    });
  }

  const std::vector<Guess> guesses =
      is_folder ? only_sample_in(samples) : sample_around(best_guess(path, files), samples);
  const MtxFile& first = guesses.front().file;
  MtxSample sample{
      .symbols = companion_of(first.features, ".names.txt", files),
      .cell_prefixes = companion_of(first.cells, ".prefix.txt", files),
      .symbol_table = symbol_table_near(folder, std::string(first.layout->symbol_table), files),
      .own_files = files_of(guesses.front().sample(), samples, files)};
  for (const Guess& guess : guesses) {
    check_names_are_there(guess);
    sample.matrices.push_back(guess.file);
  }
  return sample;
}

const Path& UnreadFiles::take(const Path& file) {
  for (Path path = normal_form(file); path.has_relative_path(); path = path.parent_path())
    taken_.insert(path);
  return file;
}

void UnreadFiles::leave_out_among(const std::vector<Path>& candidates, Summary& summary) const {
  for (const Path& path : candidates) {
    if (taken_.contains(normal_form(path))) {
      std::error_code no_folder;
      leave_out_among({std::filesystem::directory_iterator(path, no_folder), {}}, summary);
    } else if (!path.filename().string().starts_with('.')) {
      summary.left_out(Code::NotRead, path.string(),
                       has_counts(path) ? "it has other counts; give it as the input to read them"
                                        : "it is not read with the matrix");
    }
  }
}

}  // namespace adata::tenx
