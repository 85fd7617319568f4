#include <striate/io.hpp>

#include "support.hpp"

namespace {

std::string npy_file(const std::string& dict, const std::string& values) {
  using namespace std::string_literals;
  return "\x93NUMPY\1\0"s + static_cast<char>(dict.size()) + '\0' + dict + values;
}

}  // namespace

TEST_CASE("npy arrays have the same values in either order") {
  const Scratch scratch;
  const auto read = [&](const std::string& dict, const std::string& values) {
    return read_npy<float>(scratch.holding("a.npy", npy_file(dict, values)));
  };
  const Picture expected{{1, 2, 3}, {4, 5, 6}};
  CHECK(read("{'descr': '|u1', 'fortran_order': False, 'shape': (2, 3), }", "\1\2\3\4\5\6") ==
        expected);
  const auto fortran =
      read(R"({"shape":(2L,3L),"fortran_order":True,"descr":"i1"})", "\1\4\2\5\3\6");
  CHECK(fortran == expected);
  CHECK(all_of(as_source(fortran)) == detail::pixels(expected));
  CHECK(read("{'descr': '>u2', 'fortran_order': False, 'shape': (2,)}", "\1\2\1\1") ==
        xt::xtensor<float, 1>{258, 257});
  CHECK(read("{'descr': '|i1', 'fortran_order': False, 'shape': ()}", "\xff")() == -1);

  CHECK_REFUSED("truncated",
                read("{'descr': '<f4', 'fortran_order': False, 'shape': (2,)}", "1234567"));
  CHECK_REFUSED("more than one",
                read("{'descr': '|u1', 'fortran_order': False, 'shape': (1,)}", "12"));
  CHECK_REFUSED("'<c8'",
                read("{'descr': '<c8', 'fortran_order': False, 'shape': (1,)}", "12345678"));
  CHECK_REFUSED("'|O'", read("{'descr': '|O', 'fortran_order': False, 'shape': (1,)}", "12345678"));
  CHECK_REFUSED("records",
                read("{'descr': [('a', '<f4')], 'fortran_order': False, 'shape': ()}", ""));
  CHECK_REFUSED("once each", read("{'descr': '<f4', 'shape': ()}", "1234"));
  CHECK_REFUSED(
      "impossibly large",
      read("{'descr': '<f4', 'fortran_order': False, 'shape': (4611686018427387904, 4, 0)}", ""));
  CHECK_REFUSED("none.npy: cannot read it", read_npy<float>(scratch / "none.npy"));
  CHECK_REFUSED("not a regular file", read_npy<float>(scratch.folder));
  CHECK_REFUSED("not a .npy", read_npy<float>(scratch.holding("b.npy", "1,2,3\n4,5,6\n")));
}

TEST_CASE("npy files round-trip and survive damage") {
  const Scratch scratch;
  const Exact x = Random(1).normal<double>(3, 5);
  write_npy(scratch / "x.npy", x);
  CHECK(all_of<double>(as_source(read_npy<double>(scratch / "x.npy"))) == x);
  write_npy(scratch / "v.npy", Vector<float>{{1, 2}});
  CHECK(inspect_npy(scratch / "v.npy").shape == Shape{2});

  const std::string whole = contents(scratch / "x.npy");
  for (std::size_t size = 0; size < whole.size(); ++size) {
    CHECK_REFUSED("cut.npy", read_npy<float>(scratch.holding("cut.npy", whole.substr(0, size))));
  }
  Random random(2);
  for (int trial = 0; trial < 500; ++trial) {
    std::string damaged = whole;
    damaged[random.bits() % 80] = static_cast<char>(random.bits());
    try {
      CHECK(read_npy<float>(scratch.holding("bad.npy", damaged)).size() == 15);
    } catch (const Error& error) {
      CHECK(std::string(error.what()).find("bad.npy") != std::string::npos);
    }
  }
}
