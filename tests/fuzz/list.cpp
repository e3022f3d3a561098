#include "input/list_entries.hpp"
#include "target.hpp"

void read_input(coverseek::Bytes bytes) {
  coverseek::ListNotes notes;
  const auto use = static_cast<coverseek::ListUse>(bytes.size() % 3);
  coverseek::parse_list(coverseek::text_in(bytes), use, notes);
}
