#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "coverseek/evaluate.hpp"
#include "coverseek/group.hpp"
#include "coverseek/scan.hpp"

namespace coverseek {

/// What the models' scores must be read with, a sentence each.
std::vector<std::string> caveats(std::span<const Contender> contenders,
                                 std::span<const Coverage> coverages);

/// Writes one HTML page that needs no other file, script or network: the scores and their
/// intervals, precision and recall at k, the covers' ranks, a map of the tracks, and the worst
/// queries with what beat their covers. `evaluations` are what `evaluate` gave for this catalog and
/// these contenders.
void write_report(const std::optional<Catalog>& catalog, std::span<const Contender> contenders,
                  std::span<const Evaluation> evaluations, const std::filesystem::path& path,
                  const Runtime& runtime = Runtime());
void write_report(const Catalog& catalog, std::span<const System> systems,
                  std::span<const Evaluation> evaluations, const std::filesystem::path& path,
                  const Runtime& runtime = Runtime());

/// Writes CSV with a row for each contender and query: its scores, and the ranks of its covers.
void write_per_query(std::span<const Contender> contenders, std::span<const Evaluation> evaluations,
                     const std::filesystem::path& path);

/// A sentence if reranking found no cover, or else nothing.
std::string no_cover_text(const Answer& answer);
/// "12 performances in 58:10, and 2 unidentified stretches."
std::string summary_text(const SetList& list);
/// "3 works hold 7 of the 100 tracks, in 6 recordings."
std::string summary_text(const Grouping& grouping);

// Each of these writes one HTML page that needs no server or network. It shows where tracks
// correspond, and plays their audio files, from where they are now, at the matching moments. A page
// takes no more queries, recordings or works once it has 20,000 rows, and then says so.

void write_report(const Catalog& catalog, std::span<const Answer> answers,
                  const std::filesystem::path& path, const Runtime& runtime = Runtime());
void write_report(const Catalog& catalog, std::span<const SetList> lists,
                  const std::filesystem::path& path, const Runtime& runtime = Runtime());
void write_report(const Catalog& catalog, const Grouping& grouping,
                  const std::filesystem::path& path, const Runtime& runtime = Runtime());

}  // namespace coverseek
