// Usage: post.js PORT FILE. Posts the file.
const fs = require('fs');

require('https').request(`https://127.0.0.1:${process.argv[2]}/echo`,
	{method: 'POST', ca: fs.readFileSync('cert.pem')}, reply => reply.resume())
	.end(fs.readFileSync(process.argv[3]));
