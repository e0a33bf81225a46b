// Computes for a while in one function, and then waits in another.
const fs = require('fs');

function spin() {
	let sum = 0;
	for (const end = process.cpuUsage().user + 8e5; process.cpuUsage().user < end;)
		for (let i = 0; i < 5e6; i++) sum = (sum * 31 + i) | 0;
	return sum;
}

function awaitOrder() {
	return fs.readSync(fs.openSync('orders', 'r+'), Buffer.alloc(7), 0, 7);
}

setTimeout(function serve() {
	fs.writeFileSync('pid', String(process.pid));
	spin();
	awaitOrder();
});
