#include <striate/media.hpp>

#include "support.hpp"

TEST_CASE("PGM values are over the stated maximum") {
  using namespace std::string_literals;
  const Scratch scratch;
  const auto read = [&](const std::string& bytes) {
    return read_image(scratch.holding("a.pgm", bytes));
  };
  CHECK(read("P5 1 1 65535\n\1\2") == Picture{{258.0F / 65535}});
  CHECK(read("P5\n3 1\n15\n\0\7\17"s) == Picture{{0, 7.0F / 15, 1}});
  CHECK(read("P2\r\n# a comment\r\n2 1\r\n# 7\r\n100\r\n33 100\r\n") == Picture{{0.33F, 1}});
  CHECK_REFUSED("a.pgm", read("P5 2 2 255\n123"));
  CHECK_REFUSED("a.pgm", read("P2 2 2 255\n1 2 3"));
  CHECK_REFUSED("a.pgm", read("P5 99999 99999 255\n123"));
  CHECK_REFUSED("above its stated maximum", read("P2 1 1 15\n16\n"));
  CHECK_REFUSED("not a PNG", read(""));

  Random random(1);
  for (int trial = 0; trial < 60; ++trial) {
    const Index maximum = 1 + random.below(trial % 2 == 0 ? 255 : 65535);
    std::string binary = "P5 50 1 " + std::to_string(maximum) + "\n";
    std::string plain = "P2" + binary.substr(2);
    Picture expected = detail::make_tensor<float>(Index{1}, Index{50});
    for (float& pixel : expected) {
      const Index value = random.below(maximum + 1);
      if (maximum > 255) binary += static_cast<char>(value / 256);
      binary += static_cast<char>(value % 256);
      plain += std::to_string(value) + "\n";
      pixel = static_cast<float>(value) / static_cast<float>(maximum);
    }
    CAPTURE(maximum);
    CHECK(read(binary) == expected);
    CHECK(read(plain) == expected);
  }
}

TEST_CASE("PNG files round-trip and no damaged one is read") {
  const Scratch scratch;
  write_image(scratch / "a.png", Picture{{-1, 0.2F, 2}, {0.4F, 0.6F, 1}});
  const Picture expected{{0, 0.2F, 1}, {0.4F, 0.6F, 1}};
  CHECK(read_image(scratch / "a.png") == expected);
  const std::string whole = contents(scratch / "a.png");
  for (std::size_t at = 0; at < whole.size() - 12; ++at) {  // the last chunk is only an end mark
    CAPTURE(at);
    std::string altered = whole;
    altered[at] = static_cast<char>(altered[at] ^ 4);
    CHECK_REFUSED("cut.png", read_image(scratch.holding("cut.png", whole.substr(0, at))));
    CHECK_REFUSED("bad.png", read_image(scratch.holding("bad.png", altered)));
  }
  CHECK_REFUSED("is NaN", write_image(scratch / "a.png", Picture{{NAN}}));
  CHECK(contents(scratch / "a.png") == whole);
  CHECK_REFUSED(".png only", write_image(scratch / "a.jpg", expected));
}

TEST_CASE("van Hateren files lose their padding and are finite under the logarithm") {
  const Scratch scratch;
  std::string bytes(std::size_t{2} * 1024 * 1536, '\1');
  bytes[2 * 1536 + 7] = '\2';
  std::fill_n(bytes.begin() + std::ptrdiff_t{2} * (1536 * 10 + 10), 2, '\0');
  const auto files = load_images(scratch.holding("a.IMC", bytes));
  CHECK(files[0](1, 3) == 258.0F / 65535);
  const Patches source = patches(
      files,
      {.size = 1, .count = 1 << 21, .preprocessing = {.downsample = 1, .remove_mean = false}});
  CHECK(source.count() == 1020 * 1532);
  CHECK(all_of(source).minCoeff() == doctest::Approx(std::log(0.01)));
  CHECK_REFUSED("3145728 bytes", read_image(scratch.holding("b.iml", bytes.substr(1))));
}

TEST_CASE("one picture at 8 and 16 bits gives the same filters") {
  const Scratch scratch;
  std::string narrow = "P5 96 96 255\n";
  std::string wide = "P5 96 96 65535\n";
  const auto scenes = dead_leaves({.count = 1, .size = 96});
  for (const float pixel : scenes[0]) {
    narrow += static_cast<char>(std::lround(300 * pixel - 30));  // down to zero
    wide.append(2, narrow.back());
  }
  const auto filters = [&](const std::string& bytes) {
    const PatchOptions options{.size = 4, .preprocessing = {.intensity = Intensity::logarithm}};
    return ImageIca{}
        .fit(patches(load_images(scratch.holding("a.pgm", bytes)), options))
        .model.filters();
  };
  CHECK(filters(narrow) == filters(wide));
}

TEST_CASE("a folder gives its images in order and passes over strays") {
  const Scratch scratch;
  for (const char* name : {"b %d: é.PGM", "a.pgm", "sub/c.pgm"}) {
    CHECK(read_image(scratch.holding(name, "P5 1 1 255\nx")).size() == 1);
  }
  for (const char* name :
       {"._a.pgm", ".cache/d.pgm", "Thumbs.db", "empty/notes.txt", "README", "x.p"}) {
    CHECK_REFUSED(name, read_image(scratch.holding(name, "junk")));
  }
  std::filesystem::create_directory_symlink("..", scratch / "sub/loop");
  CHECK(load_images(scratch / "sub").size() == 3);
  const ImageFiles files = load_images(scratch.folder);
  REQUIRE(files.size() == 3);
  CHECK(files.name(0).ends_with("a.pgm"));
  CHECK(files.name(2).ends_with("c.pgm"));
  CHECK_REFUSED("no image 3", files[3]);
  CHECK_REFUSED("has no files named .png", load_images(scratch / "empty"));
  CHECK_REFUSED("missing: cannot read it", load_images(scratch / "missing"));
}
