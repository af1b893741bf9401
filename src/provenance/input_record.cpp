#include "provenance/input_record.hpp"

#include <fmt/chrono.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <openssl/evp.h>
#include <sys/stat.h>

#include <algorithm>
#include <array>

#include "adata/error.hpp"
#include "core/file.hpp"
#include "io/input_file.hpp"

namespace adata {
namespace {

std::string digest_of(const EVP_MD* algorithm, const std::vector<Extent>& parts) {
  const std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)> state(EVP_MD_CTX_new(),
                                                                      EVP_MD_CTX_free);
  if (!state || EVP_DigestInit_ex(state.get(), algorithm, nullptr) != 1)
    throw Error(Code::Internal, "OpenSSL cannot compute a hash");
  for (const Extent& part : parts) {
    for_each_piece(
        part, [&](ByteView piece) { EVP_DigestUpdate(state.get(), piece.data(), piece.size()); });
  }
  std::array<unsigned char, EVP_MAX_MD_SIZE> digest{};
  unsigned size = 0;
  EVP_DigestFinal_ex(state.get(), digest.data(), &size);
  return fmt::format("{:02x}", fmt::join(digest.begin(), digest.begin() + size, ""));
}

/// A run with many regions records its pipes again for each, so their hashes are kept.
std::string digest_of_pipe(const Extent& bytes) {
  thread_local std::map<std::weak_ptr<const ByteSource>, std::string, std::owner_less<>> digests;
  std::erase_if(digests, [](const auto& known) { return known.first.expired(); });
  std::string& digest = digests[bytes.source];
  if (digest.empty()) digest = digest_of(EVP_sha256(), {bytes});
  return digest;
}

Json describe_pipe(const Path& path, const std::string& role, const Task& task) {
  const Extent bytes = open_input(path, task).bytes;
  return {{"path", path == "-" ? "/dev/stdin"
                               : std::filesystem::absolute(path).lexically_normal().string()},
          {"role", role},
          {"exists", true},
          {"type", "pipe"},
          {"size", bytes.size},
          {"hash", digest_of_pipe(bytes)},
          {"hash_algorithm", "sha256"},
          {"hash_bytes", bytes.size},
          {"hash_mode", "full"}};
}

}  // namespace

Json describe_input(const Path& path, const std::string& role, const Task& task) {
  return is_pipe(path) ? describe_pipe(path, role, task) : describe_file(path, role);
}

Json describe_file(const Path& path, const std::string& role) {
  constexpr std::uint64_t kLargestHashedWhole = 50 * kMiB;
  struct stat status {};
  const bool exists = ::stat(path.c_str(), &status) == 0;
  Json record{{"path", std::filesystem::absolute(path).lexically_normal().string()},
              {"role", role},
              {"exists", exists}};
  if (!exists) return record;
  record["type"] = S_ISDIR(status.st_mode) ? "directory" : "file";
  record["mtime"] = static_cast<double>(status.st_mtim.tv_sec) +
                    static_cast<double>(status.st_mtim.tv_nsec) / 1e9;
  if (!S_ISREG(status.st_mode)) return record;

  within({path.string(), {}}, [&] {
    const Extent file = extent_of_file(path);
    const bool whole = file.size <= kLargestHashedWhole;
    record["size"] = file.size;
    record["hash"] = digest_of(
        EVP_sha256(), whole ? std::vector{file}
                            : std::vector{file.part(0, kMiB), file.part(file.size - kMiB, kMiB)});
    record["hash_algorithm"] = "sha256";
    record["hash_bytes"] = whole ? file.size : 2 * kMiB;
    record["hash_mode"] = whole ? "full" : "head_tail_1mb";
  });
  return record;
}

std::string iso_time(std::time_t time) {
  std::tm local{};
  ::localtime_r(&time, &local);
  std::string text = fmt::format("{:%Y-%m-%dT%H:%M:%S%z}", local);
  return text.insert(text.size() - 2, 1, ':');
}

std::string sha1_hex(std::string_view text) {
  return digest_of(EVP_sha1(), {extent_of_text(text)});
}

}  // namespace adata
