// Computes for a while in one method, and then waits in another.
import java.io.FileInputStream;
import java.io.IOException;

public class Work {
	static int spin() {
		int sum = 0;
		for (int round = 0; round < 500; round++)
			for (int i = 0; i < 1_000_000; i++)
				sum = sum * 31 + i ^ sum >> 3;
		return sum;
	}

	static int awaitOrder() throws IOException {
		return new FileInputStream("orders").read(new byte[7]);
	}

	public static void main(String[] words) throws IOException {
		System.exit(spin() == awaitOrder() ? 1 : 0);
	}
}
