// Only the browser knows where the site is hosted.
const address = document.getElementById("address");
address.textContent = new URL(address.textContent, location.href);
