package ferry.runtime;

import java.nio.ByteBuffer;
import java.util.Arrays;

/** An open /dev/null or one of its kin, known by Linux's device numbers. */
final class Device extends OpenFile {
  static final int NULL = 0x103;
  static final int ZERO = 0x105;
  static final int FULL = 0x107;
  static final int RANDOM = 0x108;
  static final int URANDOM = 0x109;

  final int number;

  Device(Place place, int flags) {
    super(flags);
    this.place = place;
    number = (int) place.stat.specialDevice;
  }

  @Override
  Stat stat() {
    return place.stat;
  }

  @Override
  int read(ByteBuffer target) {
    int count = number == NULL ? 0 : target.remaining();
    if (number == RANDOM || number == URANDOM) {
      target.put(Host.randomBytes(count));
    } else {
      int start = target.arrayOffset() + target.position();
      Arrays.fill(target.array(), start, start + count, (byte) 0);
    }
    return count;
  }

  @Override
  int write(ByteBuffer source) throws Errno {
    Errno.require(number != FULL, Errno.ENOSPC);
    return source.remaining();
  }

  @Override
  long position() {
    return 0;
  }

  @Override
  void setPosition(long position) {}
}
