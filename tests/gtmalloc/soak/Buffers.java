import java.nio.ByteBuffer;
import java.util.Random;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.zip.CRC32;
import java.util.zip.Deflater;

/** Direct buffers, zlib's state, threads and the compilers' arenas all come from malloc. */
public class Buffers {
    static long checksum(int seed) {
        Random random = new Random(seed);
        CRC32 sum = new CRC32();
        for (int i = 0; i < 200; i++) {
            int size = 8 + random.nextInt(i % 40 == 0 ? 2_000_000 : 9000);
            ByteBuffer plain = ByteBuffer.allocateDirect(size);
            ByteBuffer packed = ByteBuffer.allocateDirect(size + 100);
            plain.putLong(0, random.nextLong());
            Deflater deflater = new Deflater(1);
            deflater.setInput(plain);
            deflater.finish();
            deflater.deflate(packed);
            deflater.end();
            sum.update(packed.flip());
        }
        return sum.getValue();
    }

    public static void main(String[] arguments) throws InterruptedException {
        var sums = new ConcurrentSkipListMap<Integer, Long>();
        for (int round = 0; round < 8; round++) {
            Thread[] threads = new Thread[4];
            for (int i = 0; i < threads.length; i++) {
                int seed = round * threads.length + i;
                threads[i] = new Thread(() -> sums.put(seed, checksum(seed)));
                threads[i].start();
            }
            for (Thread thread : threads) thread.join();
            System.gc();
        }
        System.out.println(sums);
    }
}
