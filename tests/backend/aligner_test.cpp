#include "backend/alignment.hpp"
#include "support/backends.hpp"
#include "support/property.hpp"
#include "support/samples.hpp"

namespace coverseek {
namespace {

using Harmonies = std::vector<Harmony>;

/// The definition, cell by cell.
Matrix<std::int16_t> plain_table(Sequence a, Sequence b, const AlignmentJob& job) {
  Matrix<std::int16_t> table(a.size(), b.size());
  for (std::size_t i = 0; i < a.size(); ++i) {
    for (std::size_t j = 0; j < b.size(); ++j) {
      int run = 0;
      for (std::size_t n = 0; n < std::min({run_beats, i + 1, j + 1}); ++n) {
        for (std::size_t p = 0; p < 12; ++p) run += a[i - n][p] * b[j - n][(p + job.key) % 12];
      }
      const auto back = [&](std::size_t up, std::size_t left) {
        return i < up || j < left ? 0 : int{table[i - up][j - left]};
      };
      const int step = std::max({back(1, 1), back(1, 2) - job.penalty, back(2, 1) - job.penalty});
      const int gain = std::max(run - job.bar, -32768) >> gain_shift;
      table[i][j] = static_cast<std::int16_t>(std::clamp(step + gain, 0, 32767));
    }
  }
  return table;
}

class Aligning : public BackendTest {
 protected:
  std::vector<std::int16_t> align(const std::vector<Harmonies>& all,
                                  const std::vector<AlignmentJob>& jobs) {
    return backend->aligner()->align(std::vector<Sequence>(all.begin(), all.end()), jobs);
  }

  Random random{5};
};

TEST_P(Aligning, WorkedOutByHand) {
  // In the right key a product is 8 gains: the runs grow to 6 of them, and the bar takes 1 gain.
  const std::vector<Harmonies> all{Harmonies(7, Harmony{64}), Harmonies(7, Harmony{0, 0, 0, 64})};
  EXPECT_EQ(align(all, {{0, 1, 512, 9, 3}, {1, 0, 512, 9, 9}, {0, 1, 512, 9, 9}}),
            (std::vector<std::int16_t>{8 * (21 + 6) - 7, 8 * (21 + 6) - 7, 0}));
  EXPECT_TRUE(align({}, {}).empty());
}

TEST_P(Aligning, EqualsTheDefinitionAtAnySize) {
  check_property(static_cast<int>(scaled(20, 4)), [&] {
    std::vector<Harmonies> all(any_between(1, 4));
    for (auto& sequence : all) sequence = random_harmonies(any_between(1, scaled(200, 70)), random);
    Harmonies cover;  // with beats left out and repeated
    for (const Harmony& beat : all[0])
      cover.insert(cover.end(), random.chance(0.1) ? 2 * random.below(2) : 1, beat);
    if (!cover.empty()) all.push_back(cover);

    std::vector<AlignmentJob> jobs;
    std::vector<std::int16_t> expected;
    for (std::uint32_t a = 0; a < all.size(); ++a) {
      for (std::uint32_t b = 0; b < all.size(); ++b) {
        jobs.push_back({a, b, std::int16_t(random.below(2000)), std::int16_t(random.below(5)),
                        std::int32_t(random.chance(0.5) ? random.below(12) : 0)});
        const auto table = plain_table(all[a], all[b], jobs.back());
        expected.push_back(std::ranges::max(table.values()));
        RC_ASSERT(alignment_table(all[a], all[b], jobs.back()) == table);
      }
    }
    RC_ASSERT(align(all, jobs) == expected);
  });
}

TEST_P(Aligning, TheLongestAndLoudestSequences) {
  std::vector<Harmonies> all{Harmonies(longest_sequence, Harmony{longest_harmony}),
                             Harmonies(40, Harmony{-longest_harmony}),
                             random_harmonies(longest_sequence, random), Harmonies(33, {51, 52})};
  std::vector<AlignmentJob> jobs{
      {0, 1, 9000, 1, 0}, {1, 2, 0, 32767, 5}, {2, 3, 900, 0, 11}, {3, 3, 1, 1, 0}};
  std::vector<std::int16_t> expected;
  for (const AlignmentJob& job : jobs) {
    const auto table = plain_table(all[job.a], all[job.b], job);
    expected.push_back(std::ranges::max(table.values()));
  }
  jobs.push_back({0, 0, 0, 0, 0});
  expected.push_back(32767);
  EXPECT_EQ(align(all, jobs), expected);
}

ON_EVERY_BACKEND(Aligning);

}  // namespace
}  // namespace coverseek
