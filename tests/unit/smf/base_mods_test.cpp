#include "smf/raw/base_mods.hpp"

#include <htslib/sam.h>

#include "../support.hpp"

namespace adata::test {
namespace {

struct TaggedRead {
  std::string sequence;
  bool reversed;
  std::string mm;
  std::vector<std::uint8_t> ml;

  /// Lists some of the bases that were sequenced as `base`, with a score for each of the codes.
  void add_calls(char base, char complement, const std::string& codes, std::mt19937& random) {
    mm += base + ("+" + codes) + "?";
    int skipped = 0;
    for (auto left = std::ranges::count(sequence, reversed ? complement : base); left > 0;
         --left, ++skipped) {
      if (random() % 3 > 0) continue;
      mm += "," + std::to_string(std::exchange(skipped, -1));
      for (std::size_t i = 0; i < codes.size(); ++i) ml.push_back(random() % (256 / codes.size()));
    }
    mm += ";";
  }
};

std::vector<smf::Call> as_htslib_reads(const TaggedRead& read, char code) {
  const std::unique_ptr<bam1_t, decltype(&bam_destroy1)> record(bam_init1(), bam_destroy1);
  const std::unique_ptr<hts_base_mod_state, decltype(&hts_base_mod_state_free)> state(
      hts_base_mod_state_alloc(), hts_base_mod_state_free);
  std::vector<std::uint8_t> ml = read.ml;
  RC_ASSERT(bam_set1(record.get(), 1, "r", BAM_FUNMAP | (read.reversed ? BAM_FREVERSE : 0), -1, -1,
                     0, 0, nullptr, -1, -1, 0, read.sequence.size(), read.sequence.data(), nullptr,
                     0) >= 0);
  RC_ASSERT(bam_aux_update_str(record.get(), "MM", -1, read.mm.c_str()) == 0);
  RC_ASSERT(bam_aux_update_array(record.get(), "ML", 'C', ml.size(), ml.data()) == 0);
  RC_ASSERT(bam_parse_basemod(record.get(), state.get()) == 0);

  std::vector<smf::Call> calls(read.sequence.size(), smf::kNoCall);
  for (smf::Call& call : calls) {
    std::array<hts_base_mod, 4> mods{};
    const int count = bam_mods_at_next_pos(record.get(), state.get(), mods.data(), mods.size());
    for (int i = 0; i < count; ++i) {
      if (mods.at(i).modified_base == code) call = 2 * mods.at(i).qual + 1;
    }
  }
  return calls;
}

RC_GTEST_PROP(BaseMods, AgreeWithHtslib, (bool reversed, bool combined, unsigned seed)) {
  std::mt19937 random(seed);
  TaggedRead read{std::string(pick(1, 200), 'N'), reversed};
  for (char& base : read.sequence) base = "ACGTACGTN"[random() % 9];
  read.add_calls('A', 'T', "a", random);
  for (const std::string& codes :
       combined ? std::vector<std::string>{"hm"} : std::vector<std::string>{"m", "h"})
    read.add_calls('C', 'G', codes, random);
  RC_PRE(!read.ml.empty());

  for (const char code : {'a', 'm', 'h'}) {
    const auto ours = smf::decode_base_mods(read.mm, read.ml, read.sequence, reversed, {{code}});
    RC_ASSERT(ours.has_value());
    RC_ASSERT(ours->calls == as_htslib_reads(read, code));
  }
}

}  // namespace
}  // namespace adata::test
