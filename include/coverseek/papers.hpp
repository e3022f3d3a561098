#pragma once

// The tables of the two papers, run again. docs/papers.md has the protocols.

#include <cstdint>
#include <functional>
#include <span>
#include <string_view>

#include "coverseek/evaluate.hpp"

namespace coverseek {

enum class Protocol : std::uint8_t { training_list, triplets, test_list, whole_dataset };

struct PublishedRow {
  Protocol protocol;
  std::string_view method;  ///< as it is shown
  std::string_view recipe;  ///< its LDA is run with no shrinkage, as the papers' has none
  double percent;           ///< MAP, or the triplets that are right
  std::size_t average_rank = 0;
  Metric metric = Metric::euclidean;
};

struct RerunRow {
  PublishedRow published;
  System system;
  Coverage coverage;
  std::size_t tests = 0;  ///< queries or triplets
  double percent = 0;
  double average_rank = 0;
};

/// The SecondHandSongs lists.
struct PaperLists {
  Cliques training;
  Cliques test;
  std::vector<Triplet> triplets;  ///< may be empty
};

/// Trains every model, and gives `sink` each protocol's rows as they are ready.
void rerun_papers(const Catalog& catalog, const PaperLists& lists, std::uint64_t seed,
                  const std::function<void(std::span<const RerunRow>)>& sink,
                  const Runtime& runtime = Runtime());

}  // namespace coverseek
