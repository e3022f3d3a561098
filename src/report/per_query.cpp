#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/fail.hpp"
#include "base/output_file.hpp"
#include "base/own_output.hpp"
#include "coverseek/report.hpp"
#include "coverseek/text.hpp"

namespace coverseek {

void write_per_query(std::span<const Contender> contenders, std::span<const Evaluation> evaluations,
                     const std::filesystem::path& path) {
  if (contenders.size() != evaluations.size())
    fail<UsageError>("the scores of each query need one evaluation for each model");
  write_output(path, OutputKind::per_query, [&](const Writer& write) {
    write(bytes_of(per_query_header));
    for (std::size_t i = 0; i < contenders.size(); ++i) {
      const std::string model = fmt::format("{},{},{}", csv_cell(contenders[i].name()),
                                            contenders[i].metric(), evaluations[i].coverage.rerank);
      for (const QueryRanks& query : evaluations[i].queries) {
        write(bytes_of(fmt::format("{},{},{},{},{},{},{},{},{},{}\n", csv_cell(query.id), model,
                                   query.clique, query.ranks.size(), query.average_precision(),
                                   query.reciprocal_rank(), query.ranks[0], query.average_rank(),
                                   query.normalized_average_rank(), fmt::join(query.ranks, " "))));
      }
    }
  });
}

}  // namespace coverseek
