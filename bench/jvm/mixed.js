// Calls, objects, closures, arrays, strings and regular expressions.
function fibonacci(n) {
  return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

function Account(name) {
  this.name = name;
  this.balance = 0;
}

Account.prototype.add = function (amount) {
  this.balance += amount;
  return this;
};

var accounts = {};
var words = [];
for (var i = 0; i < 15000; i++) {
  var name = "n" + ((i * 7919) % 503);
  (accounts[name] = accounts[name] || new Account(name)).add(i % 17);
  if (i % 5 === 0) {
    words.push(name.toUpperCase());
  }
}
var total = Object.keys(accounts).reduce(function (sum, key) {
  return (sum * 31 + accounts[key].balance) % 1000003;
}, 0);
var text = words.sort().join(" ").replace(/N(\d)\d*/g, "$1");
[fibonacci(21), total, text.length, JSON.stringify(accounts).length].join("-");
