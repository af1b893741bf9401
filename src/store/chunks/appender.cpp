#include "store/chunks/appender.hpp"

#include <algorithm>

#include "adata/views.hpp"

namespace adata {

Appender::Appender(StoreWriter& store, std::vector<Target> targets)
    : store_(store),
      targets_(std::move(targets)),
      chunk_length_(static_cast<Index>(store.backend().chunk_bytes() / sizeof(std::int32_t))),
      queue_(store.task()) {
  for (const Target& target : targets_) staged_.emplace_back(target.dtype, 0);
}

void Appender::append(const std::vector<ByteView>& values, Index count) {
  for (Index done = 0; done < count;) {
    const Index used = staged_.front().size();
    const Index taken = std::min(count - done, chunk_length_ - used);
    for (std::size_t i = 0; i < targets_.size(); ++i) {
      const std::size_t width = size_of(targets_[i].dtype);
      staged_[i].reserve(chunk_length_);
      staged_[i].resize(used + taken);
      copy_bytes(values[i].subspan(done * width, taken * width), &staged_[i].bytes()[used * width]);
    }
    done += taken;
    if (used + taken == chunk_length_) submit_staged();
  }
}

void Appender::finish() {
  // Arrays shorter than a chunk have not been created yet, and get a chunk that fits them.
  if (sinks_.empty()) {
    for (std::size_t i = 0; i < targets_.size(); ++i) {
      store_.add_array(targets_[i].path, in_memory(cast(std::move(staged_[i]), stored_type(i))),
                       targets_[i].attributes, {.unlimited_axis = 0});
    }
    return;
  }
  if (staged_.front().size() > 0) submit_staged();
  queue_.drain();
  for (const auto& sink : sinks_) sink->close({submitted_});
}

void Appender::submit_staged() {
  for (std::size_t i = sinks_.size(); i < targets_.size(); ++i) {
    const ArraySpec spec{.shape = {0},
                         .chunk = {chunk_length_},
                         .fields = {{"", in_memory(Values(stored_type(i), 0))}},
                         .codecs = store_.backend().codecs_for(size_of(stored_type(i)), true),
                         .unlimited_axis = 0};
    sinks_.push_back(store_.backend().add_array(targets_[i].path, spec, targets_[i].attributes));
  }
  const Box block{{submitted_}, {staged_.front().size()}};
  submitted_ += block.count[0];
  for (std::size_t i = 0; i < targets_.size(); ++i) {
    std::vector<Values> fields;
    fields.push_back(std::exchange(staged_[i], Values(targets_[i].dtype, 0)));
    queue_.submit([sink = sinks_[i].get(), block, dtype = stored_type(i),
                   held = std::move(fields)]() mutable {
      held[0] = cast(std::move(held[0]), dtype);
      return sink->encode(block, std::move(held));
    });
  }
}

}  // namespace adata
