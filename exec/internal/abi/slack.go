package abi

// Slack is how far outside one of our objects a kernel may read without harm, on either engine.
// Such reads go unnoticed on GPUs, so real kernels make them.
const Slack = 4096
