#include "input/list_entries.hpp"
#include "target.hpp"

void read_input(coverseek::Bytes bytes) {
  if (bytes.size() % 3 == 0) coverseek::parse_ids(coverseek::text_in(bytes));
  const auto entries = coverseek::parse_list(coverseek::text_in(bytes));
  if (bytes.size() % 2 == 0) coverseek::to_triplets(entries);
  coverseek::to_cliques(entries);
}
