#include "store/plain_output.hpp"

#include <fcntl.h>

#include "core/file.hpp"
#include "core/text.hpp"
#include "runtime/input_watch.hpp"
#include "store/codec/codec.hpp"

namespace adata {

void save_bytes(const Destination& destination, const std::function<void(const ByteSink&)>& write,
                Task& task) {
  const Origin origin{destination.path.string(), {}};
  StagedOutputs outputs;
  const StagedOutput& staged = outputs.add(destination);
  const auto file =
      within(origin, [&] { return std::make_unique<File>(staged.path(), O_WRONLY | O_CREAT); });
  const bool zipped = lower_case(destination.path.extension().string()) == ".gz";
  std::string held;
  std::uint64_t size = 0;
  // A gzip file may have many members. Each is one MiB of the text, however the text arrives.
  const auto put = [&](std::string_view piece) {
    task.check_cancelled();
    const Bytes bytes = encode(zipped ? Codecs{{Codec::Kind::Gzip}} : Codecs{}, text_bytes(piece));
    within(origin, [&] { file->write(size, bytes); });
    size += bytes.size();
    start_writeback(file->descriptor());
  };
  const auto hold = [&](std::string_view bytes) {
    held += bytes;
    std::size_t done = 0;
    for (; held.size() - done > kMiB; done += kMiB) put(std::string_view(held).substr(done, kMiB));
    held.erase(0, done);
  };
  task.inputs().guard([&] {
    write(hold);
    put(held);
  });
  outputs.commit(&task);
}

}  // namespace adata
