#include "store/plain_output.hpp"

#include <fcntl.h>

#include "adata/ordered_queue.hpp"
#include "core/file.hpp"
#include "core/text.hpp"
#include "runtime/input_watch.hpp"
#include "store/codec/codec.hpp"

namespace adata {

void write_bytes(const Path& path, bool zipped, const std::function<void(const ByteSink&)>& write,
                 Task& task, const Origin& origin) {
  const auto file =
      within(origin, [&] { return std::make_unique<File>(path, O_WRONLY | O_CREAT); });
  const Codecs codecs = zipped ? Codecs{{Codec::Kind::Gzip}} : Codecs{};
  std::string held;
  std::uint64_t size = 0;
  OrderedQueue queue(task);
  // A gzip file may have many members. Each is one MiB of the text, however the text arrives.
  const auto put = [&](std::string piece) {
    task.check_cancelled();
    queue.submit([&, text = std::move(piece)]() -> OrderedQueue::Finish {
      return [&, bytes = encode(codecs, text_bytes(text))] {
        within(origin, [&] { file->write(size, bytes); });
        size += bytes.size();
        start_writeback(file->descriptor());
      };
    });
  };
  write([&](std::string_view bytes) {
    held += bytes;
    std::size_t done = 0;
    for (; held.size() - done > kMiB; done += kMiB) put(held.substr(done, kMiB));
    held.erase(0, done);
  });
  put(std::move(held));
  queue.drain();
}

void save_bytes(const Destination& destination, const std::function<void(const ByteSink&)>& write,
                Task& task) {
  StagedOutputs outputs;
  const StagedOutput& staged = outputs.add(destination);
  const bool zipped = lower_case(destination.path.extension().string()) == ".gz";
  task.inputs().guard([&] {
    write_bytes(staged.path(), zipped, write, task, {destination.path.string(), {}});
  });
  outputs.commit(&task);
}

}  // namespace adata
