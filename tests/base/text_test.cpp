#include "base/text.hpp"

#include <iconv.h>

#include "coverseek/text.hpp"
#include "support/property.hpp"

namespace coverseek {
namespace {

/// The C library's opinion, which owes nothing to utf8proc.
bool is_utf8(std::string text) {
  std::string wide(4 * text.size(), '\0');
  char* in = text.data();
  char* out = wide.data();
  std::size_t in_left = text.size();
  std::size_t out_left = wide.size();
  iconv_t converter = iconv_open("UTF-16LE", "UTF-8");
  iconv(converter, &in, &in_left, &out, &out_left);
  iconv_close(converter);
  return in_left == 0;
}

TEST(Text, StrayBytesBecomeReplacementCharacters) {
  EXPECT_EQ(valid_utf8("Björk 東京 🎵"), "Björk 東京 🎵");
  EXPECT_EQ(valid_utf8("Bj\xf6rk"), "Bj\ufffdrk");
  EXPECT_EQ(valid_utf8("cut \xe6\x9d"), "cut \ufffd\ufffd");
  EXPECT_EQ(valid_utf8("\xc0\xaf"), "\ufffd\ufffd");            // "/" in two bytes
  EXPECT_EQ(valid_utf8("\xed\xa0\x80"), "\ufffd\ufffd\ufffd");  // a surrogate
  EXPECT_EQ(csv_cell("=\xe9,"), "\"'=\ufffd,\"");
}

TEST(Text, SpellingsThatLookAlikeAreEqual) {
  EXPECT_EQ(normalized("Bjo\u0308rk"), "Bj\u00f6rk");
  EXPECT_EQ(normalized("\u1112\u1161\u11ab"), "\ud55c");
  EXPECT_EQ(normalized("Bj\xf6rk \ufb01"), "Bj\ufffdrk \ufb01");
  EXPECT_EQ(normalized(std::string("é\0a", 4)), std::string("é\0a", 4));
  EXPECT_EQ(folded("BJO\u0308RK"), folded("bj\u00f6rk"));
  EXPECT_EQ(folded("Straße"), folded("STRASSE"));
  EXPECT_NE(folded("Bjork"), folded("Björk"));
}

TEST(Text, ControlCharactersAndStrayBytesAreSpelledOut) {
  EXPECT_EQ(printable_text("é\t\xe9\u0085🎵"), "é\\x09\\xe9\\xc2\\x85🎵");
}

TEST(Text, AnyBytesGiveValidUtf8) {
  check_property(1000, [] {
    std::string text;
    const auto piece = rc::gen::element<std::string>("a", "\"", "é", "\u0308", "東", "🎵", "\x80",
                                                     "\xc3", "\xed", "\xf4", "\xa0", "\xff");
    for (std::size_t left = any_between(0, 8); left > 0; --left) text += *piece;
    for (const auto convert : {valid_utf8, normalized, folded, csv_cell, printable_text}) {
      RC_ASSERT(is_utf8(convert(text)));
    }
    RC_ASSERT((valid_utf8(text) == text) == is_utf8(text));
    RC_ASSERT(normalized(normalized(text)) == normalized(text));
  });
}

}  // namespace
}  // namespace coverseek
